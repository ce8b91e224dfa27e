//! Writes layers as calls into `src/neural/kernel.wgsl`, which are the same on every path.
//!
//! Layers are loops, since straight code outgrows a GPU's instruction cache and then runs at a third of the speed. An
//! array that a loop walks is turned by one place each time round: indexing it would move it out of registers.

use std::fmt::Display;
use std::ops::Range;

use itertools::Itertools;

use super::declaration::{Kind, Layer, Network};
use super::schedule::Schedule;

/// A network that needs no neighbours, as `fn network`. Its results are not rounded.
pub fn function(network: &Network) -> String {
    let (last, mut writer) = (network.layers.len(), Writer { network, schedule: None, text: String::new() });
    let [inputs, outputs] = [0, last].map(|value| network.values[value].slices);
    writer.line(format!("const OUTPUT_SLICES = {outputs};\nalias Inputs = array<Values, {inputs}>;"));
    writer.line(format!("fn network(inputs: Inputs) -> array<Values, {outputs}> {{"));
    writer
        .line(format!("let v0 = array({});", (0..inputs).map(|slice| format!("slice_of(inputs[{slice}])")).join(", ")));
    (0..last).for_each(|index| writer.layer(index, &(0..last)));
    writer.text + &format!("return v{last};\n}}\n")
}

/// Some layers of a scheduled network, as `fn run`, with a thread for each cell.
pub fn pass(network: &Network, schedule: &Schedule, layers: &Range<usize>) -> String {
    let mut writer = Writer { network, schedule: Some(schedule), text: String::new() };
    let first = &network.layers[layers.start];
    writer.line(format!(
        "fn run(group: vec2u, thread: u32) {{\nlet cell = place_cell(group, thread, {});",
        first.shifted
    ));
    if matches!(first.kind, Kind::Dense | Kind::Up) {
        let slices =
            (0..first.columns).map(|slice| format!("unpack_slice({})", writer.load(layers.start, slice, "cell")));
        writer.line(format!("let v{} = array({});", layers.start, slices.format(", ")));
    }
    layers.clone().for_each(|index| writer.layer(index, layers));
    writer.text + "}\n"
}

/// A stored value, as a WGSL `Tensor`.
pub fn tensor(network: &Network, schedule: &Schedule, value: usize) -> String {
    format!("Tensor({}, {}u)", schedule.places[&value].start, network.values[value].fineness)
}

struct Writer<'a> {
    network: &'a Network,
    schedule: Option<&'a Schedule>,
    text: String,
}

impl Writer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn stored(&self, value: usize) -> Option<String> {
        self.schedule.filter(|it| it.places.contains_key(&value)).map(|it| tensor(self.network, it, value))
    }

    fn load(&self, value: usize, plane: impl Display, cell: &str) -> String {
        format!("load_slice({}, {plane}, {cell})", self.stored(value).expect("the schedule stores what passes share"))
    }

    /// Drops the first of an array's slices, and adds `last`.
    fn turn(&mut self, array: &str, slices: usize, last: &str) {
        let rest = (1..slices).map(|slice| format!("{array}[{slice}], ")).join("");
        self.line(format!("{array} = array({rest}{last});"));
    }

    fn layer(&mut self, index: usize, pass: &Range<usize>) {
        let (layer, value) = (&self.network.layers[index], index + 1);
        let (slices, is_result) = (self.network.values[value].slices, self.schedule.is_none() && value == pass.end);
        self.line(format!("var v{value}: array<{}, {slices}>;\n{{", if is_result { "Values" } else { "Slice" }));
        let at_hand = layer.skip.filter(|&skip| skip > pass.start);
        at_hand.inspect(|skip| self.line(format!("var skips = v{skip};")));
        if layer.taps() > 1 {
            self.convolve(index)
        } else {
            self.weigh(index)
        }

        // The loop over rows is open, and `sums` holds this row's.
        let (mut totals, shift) = (String::from("totals_of(sums)"), layer.shift());
        let cell = if layer.kind == Kind::Up { &format!("2 * cell + corner_step(row / {slices}u)") } else { "cell" };
        let plane = format!("i32(row % {slices}u)");
        if let Some(skip) = layer.skip {
            let loaded = || format!("unpack_slice({})", self.load(skip, &plane, cell));
            totals = format!("add_slice({totals}, {}, {shift}u)", at_hand.map_or_else(loaded, |_| "skips[0]".into()));
        }
        let least = if layer.linear { "-MOST_STEPS" } else { "0" };
        self.line(match is_result {
            true => format!("let result = values_of({totals}, {shift}u);"),
            false => format!("let result = activate({totals}, {shift}u, {least});"),
        });
        self.stored(value)
            .inspect(|tensor| self.line(format!("store_slice({tensor}, {plane}, {cell}, pack_slice(result));")));
        at_hand.inspect(|_| self.turn("skips", slices, "skips[0]"));
        self.turn(&format!("v{value}"), slices, "result");
        self.line("}\n}");
    }

    /// Readies all inputs, then sums one row at a time.
    fn weigh(&mut self, index: usize) {
        let &Layer { kind, columns, rows, first_block, .. } = &self.network.layers[index];
        for column in 0..columns {
            let mut input = format!("v{index}[{column}]");
            if kind == Kind::Attend {
                let parts = [0, 1, 2].map(|part| self.load(index, part * columns + column, "cell"));
                input = format!("attend({}, thread)", parts.join(", "));
            }
            self.line(format!("let x{column} = operand({input});"));
        }
        self.line(format!("for (var row = 0u; row < {rows}u; row++) {{"));
        self.line(format!("let block = {first_block}u + row * {}u;\nvar sums = begin(block);", 1 + columns));
        (0..columns)
            .for_each(|column| self.line(format!("sums = multiply(sums, x{column}, block + {}u);", 1 + column)));
    }

    /// Sums all rows side by side, so that each input is loaded once.
    fn convolve(&mut self, index: usize) {
        let (layer, slices) = (&self.network.layers[index], self.network.values[index].slices);
        let (rows, bias) = (layer.rows, |row| layer.first_block + row * (1 + layer.columns));
        let source = if layer.kind == Kind::Down { "2 * cell + corner_step(tap)" } else { "cell + tap_step(tap)" };
        (0..rows).for_each(|row| self.line(format!("var sums{row} = begin({}u);", bias(row))));
        self.line(format!("for (var tap = 0u; tap < {}u; tap++) {{\nlet source = {source};", layer.taps()));
        self.line(format!(
            "var stored = array({});",
            (0..slices).map(|slice| self.load(index, slice, "source")).join(", ")
        ));
        self.line(format!("for (var slice = 0u; slice < {slices}u; slice++) {{"));
        self.line(format!("let x = operand(unpack_slice(stored[0]));\nlet column = 1u + tap * {slices}u + slice;"));
        (0..rows).for_each(|row| self.line(format!("sums{row} = multiply(sums{row}, x, {}u + column);", bias(row))));
        self.turn("stored", slices, "stored[0]");
        self.line(format!("}}\n}}\nfor (var row = 0u; row < {rows}u; row++) {{\nlet sums = sums0;"));
        (1..rows).for_each(|row| self.line(format!("sums{} = sums{row};", row - 1)));
    }
}
