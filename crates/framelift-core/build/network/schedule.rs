//! Fuses a network's layers into passes, and places the values that outlive a pass in one scratch buffer.

use std::collections::BTreeMap;
use std::ops::Range;

use super::declaration::{Kind, Network};

pub struct Schedule {
    /// The layers of each pass.
    pub passes: Vec<Range<usize>>,
    /// Where each stored value lies, in slices for each coarsest cell.
    pub places: BTreeMap<usize, Range<usize>>,
}

impl Schedule {
    pub fn new(network: &Network) -> Self {
        let mut schedule = Self { passes: fuse(network), places: BTreeMap::new() };
        for value in 0..network.values.len() {
            if schedule.last_read(network, value) > schedule.written(value) {
                let place = schedule.place(network, value);
                schedule.places.insert(value, place);
            }
        }
        schedule
    }

    /// The size of the buffer, in slices for each coarsest cell.
    pub fn size(&self) -> usize {
        self.places.values().map(|place| place.end).max().unwrap_or(0)
    }

    /// Passes count from 1: the effect writes the input before the first, and reads the output after the last.
    fn written(&self, value: usize) -> usize {
        self.passes.iter().filter(|layers| layers.start < value).count()
    }

    fn last_read(&self, network: &Network, value: usize) -> usize {
        match network.layers.iter().rposition(|layer| layer.skip == Some(value)) {
            _ if value == network.layers.len() => self.passes.len() + 1,
            adder => self.written(adder.unwrap_or(value) + 1),
        }
    }

    fn place(&self, network: &Network, value: usize) -> Range<usize> {
        let (shape, pass) = (network.values[value], self.written(value));
        let live = Vec::from_iter(self.places.iter().filter(|&(&other, _)| self.last_read(network, other) >= pass));
        // A value that this pass only adds, cell by cell and for the last time, can be written over.
        let spent = live.iter().find(|&&(&other, place)| {
            network.values[other] == shape
                && self.last_read(network, other) == pass
                && other != self.passes[pass - 1].start
                && network.layers[value..].iter().all(|layer| layer.skip != Some(other))
                && live.iter().filter(|(_, taken)| *taken == place).count() == 1
        });
        let size = shape.slices << (2 * shape.fineness);
        let is_free = |&start: &usize| live.iter().all(|(_, taken)| taken.end <= start || start + size <= taken.start);
        let start = spent.map(|(_, place)| place.start).or_else(|| (0..).find(is_free)).expect("the end is free");
        start..start + size
    }
}

/// A layer that reads other cells starts a pass, and one that writes other cells ends it.
fn fuse(network: &Network) -> Vec<Range<usize>> {
    let mut passes: Vec<Range<usize>> = Vec::new();
    for (index, layer) in network.layers.iter().enumerate() {
        match passes.last_mut() {
            Some(pass)
                if matches!(layer.kind, Kind::Dense | Kind::Up) && network.layers[index - 1].kind != Kind::Up =>
            {
                pass.end += 1;
            }
            _ => passes.push(index..index + 1),
        }
    }
    passes
}
