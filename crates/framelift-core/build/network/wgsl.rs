//! Writes layers as calls into `src/neural/kernel.wgsl`, which are the same on every path.
//!
//! Layers are loops, since straight code outgrows a GPU's instruction cache and then runs at a third of the speed; only
//! with 16x16 matrices is it short enough. An array that a loop walks is turned by one place each time round: indexing it would move it out of registers.

use std::fmt::Display;
use std::ops::Range;

use itertools::Itertools;

use super::declaration::{Kind, Layer, Network};
use super::schedule::Schedule;

/// In a pass, a loop over no more blocks of weights than this is written out on every path. An effect's own shader has
/// no registers to spare for that.
const FEW_BLOCKS: usize = 6;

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

    /// Repeats what `body` writes, with `counter` from 0 to `count`. Each time takes `blocks` of weights.
    fn repeat(&mut self, counter: &str, count: usize, blocks: usize, body: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        body(self);
        let body = self.text.split_off(start);
        let straight = (0..count).map(|time| format!("{{\nlet {counter} = {time}u;\n{body}}}")).join("\n");
        let looped = format!("for (var {counter} = 0u; {counter} < {count}u; {counter}++) {{\n{body}}}");
        let is_short = count == 1 || (self.schedule.is_some() && (1..=FEW_BLOCKS).contains(&(count * blocks)));
        self.line(if is_short { straight } else { format!("#if matrices_16\n{straight}\n#else\n{looped}\n#endif") });
    }

    /// Drops the first of an array's slices, and adds `last`.
    fn turn(&mut self, array: &str, slices: usize, last: &str) {
        let rest = (1..slices).map(|slice| format!("{array}[{slice}], ")).join("");
        self.line(format!("{array} = array({rest}{last});"));
    }

    fn layer(&mut self, index: usize, pass: &Range<usize>) {
        let (layer, value) = (&self.network.layers[index], index + 1);
        let element = match value {
            _ if self.is_result(value) => "Values",
            _ if self.is_relayed(value) => "Relay",
            _ => "Slice",
        };
        self.line(format!("var v{value}: array<{element}, {}>;\n{{", self.network.values[value].slices));
        let at_hand = layer.skip.filter(|&skip| skip > pass.start);
        at_hand.inspect(|skip| self.line(format!("var skips = v{skip};")));
        if layer.taps() > 1 {
            self.convolve(index);
            self.repeat("row", layer.rows, 0, |writer| {
                writer.line("let sums = sums0;");
                (1..layer.rows).for_each(|row| writer.line(format!("sums{} = sums{row};", row - 1)));
                writer.finish(index, at_hand.is_some());
            });
        } else {
            self.ready_operands(index);
            self.repeat("row", layer.rows, layer.columns, |writer| {
                writer.line(format!(
                    "let block = {}u + row * {}u;\nvar sums = begin(block);",
                    layer.first_block,
                    1 + layer.columns
                ));
                (0..layer.columns)
                    .for_each(|at| writer.line(format!("sums = multiply(sums, x{at}, block + {}u);", 1 + at)));
                writer.finish(index, at_hand.is_some());
            });
        }
        self.line("}");
    }

    fn is_result(&self, value: usize) -> bool {
        self.schedule.is_none() && value == self.network.layers.len()
    }

    /// Whether a value is only its layer's sums, and only the next layer of the same pass multiplies it.
    fn is_relayed(&self, value: usize) -> bool {
        let layers = &self.network.layers;
        (1..layers.len()).contains(&value)
            && self.stored(value).is_none()
            && layers[value - 1].skip.is_none()
            && layers.iter().all(|layer| layer.skip != Some(value))
    }

    fn ready_operands(&mut self, index: usize) {
        let &Layer { kind, columns, .. } = &self.network.layers[index];
        for column in 0..columns {
            let mut input = format!("v{index}[{column}]");
            if kind == Kind::Attend {
                let parts = [0, 1, 2].map(|part| self.load(index, part * columns + column, "cell"));
                input = format!("attend({}, thread)", parts.join(", "));
            }
            let ready = if self.is_relayed(index) { "relayed" } else { "operand" };
            self.line(format!("let x{column} = {ready}({input});"));
        }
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
        self.repeat("slice", slices, rows, |writer| {
            writer
                .line(format!("let x = operand(unpack_slice(stored[0]));\nlet column = 1u + tap * {slices}u + slice;"));
            (0..rows)
                .for_each(|row| writer.line(format!("sums{row} = multiply(sums{row}, x, {}u + column);", bias(row))));
            writer.turn("stored", slices, "stored[0]");
        });
        self.line("}");
    }

    /// Turns one row's `sums` into a slice of the layer's value.
    fn finish(&mut self, index: usize, skip_is_at_hand: bool) {
        let (layer, value) = (&self.network.layers[index], index + 1);
        let (slices, shift, mut totals) =
            (self.network.values[value].slices, layer.shift(), "totals_of(sums)".to_owned());
        let cell = if layer.kind == Kind::Up { &format!("2 * cell + corner_step(row / {slices}u)") } else { "cell" };
        let plane = format!("i32(row % {slices}u)");
        if let Some(skip) = layer.skip {
            let added =
                if skip_is_at_hand { "skips[0]" } else { &format!("unpack_slice({})", self.load(skip, &plane, cell)) };
            totals = format!("add_slice({totals}, {added}, {shift}u)");
        }
        let least = if layer.linear { "-MOST_STEPS" } else { "0" };
        self.line(match value {
            _ if self.is_result(value) => format!("let result = values_of({totals}, {shift}u);"),
            _ if self.is_relayed(value) => format!("let result = relay_of(sums, {shift}u, {least});"),
            _ => format!("let result = activate({totals}, {shift}u, {least});"),
        });
        self.stored(value)
            .inspect(|tensor| self.line(format!("store_slice({tensor}, {plane}, {cell}, pack_slice(result));")));
        if skip_is_at_hand {
            self.turn("skips", slices, "skips[0]");
        }
        self.turn(&format!("v{value}"), slices, "result");
    }
}
