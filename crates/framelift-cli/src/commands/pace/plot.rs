//! Plots shown time minus content time, for a terminal or as SVG. A flat line is even motion.

use std::fmt::Write;

use framelift_pacing::simulator::Shown;

use super::ms;

/// The plot covers this long, from a quarter of it before the fault.
const SPAN_NS: u64 = 2_000_000_000;
const COLUMNS: usize = 96;
const ROWS: usize = 16;
const MARKS: [char; 2] = ['*', '.'];
/// Told apart with any colour vision.
const COLORS: [&str; 2] = ["#0072b2", "#d55e00"];

pub struct Plot {
    title: String,
    /// Each one's name, and its points from 0 to 1, across and down.
    series: Vec<(&'static str, Vec<[f64; 2]>)>,
    low_ms: f64,
    high_ms: f64,
}

impl Plot {
    pub fn new(title: String, series: &[(&'static str, &[Shown])], fault_ns: Option<u64>) -> Self {
        let first_ns = series[0].1.first().map_or(0, |shown| shown.shown_ns);
        let start_ns = fault_ns.map_or(first_ns, |fault_ns| fault_ns.saturating_sub(SPAN_NS / 4));
        let points = |shown: &[Shown]| -> Vec<[f64; 2]> {
            let inside = shown.iter().filter(|shown| (start_ns..start_ns + SPAN_NS).contains(&shown.shown_ns));
            inside.map(|shown| [(shown.shown_ns - start_ns) as f64 / SPAN_NS as f64, ms(shown.delay_ns())]).collect()
        };
        let mut series: Vec<_> = series.iter().map(|&(name, shown)| (name, points(shown))).collect();
        let delays_ms = || series.iter().flat_map(|(_, points)| points).map(|point| point[1]);
        let low_ms = delays_ms().reduce(f64::min).unwrap_or(0.0).floor() - 1.0;
        let high_ms = delays_ms().reduce(f64::max).unwrap_or(0.0).ceil() + 1.0;
        for point in series.iter_mut().flat_map(|(_, points)| points) {
            point[1] = (high_ms - point[1]) / (high_ms - low_ms);
        }
        Self { title: format!("{title}: shown time minus content time, over two seconds"), series, low_ms, high_ms }
    }

    fn level_ms(&self, down: f64) -> f64 {
        self.high_ms - down * (self.high_ms - self.low_ms)
    }

    pub fn text(&self) -> String {
        let mut cells = [[' '; COLUMNS]; ROWS];
        for ((_, points), mark) in self.series.iter().zip(MARKS).rev() {
            for [across, down] in points {
                cells[(down * (ROWS - 1) as f64).round() as usize][(across * COLUMNS as f64) as usize] = mark;
            }
        }
        let mut text = format!("{}\n", self.title);
        for (row, cells) in cells.iter().enumerate() {
            let level_ms = self.level_ms(row as f64 / (ROWS - 1) as f64);
            let _ = writeln!(text, "{level_ms:>6.1} ms |{}", String::from_iter(cells).trim_end());
        }
        let legend: Vec<_> = self.series.iter().zip(MARKS).map(|((name, _), mark)| format!("{mark} {name}")).collect();
        format!("{text}{:>11}{}\n", "", legend.join("   "))
    }

    pub fn svg(&self) -> String {
        let place = |[across, down]: [f64; 2]| (70.0 + across * 710.0, 40.0 + down * 220.0);
        let mut body = format!("<text x='70' y='22'>{}</text>\n", self.title);
        for down in [0.0, 0.25, 0.5, 0.75, 1.0] {
            let ((_, y), level_ms) = (place([0.0, down]), self.level_ms(down));
            let _ = writeln!(
                body,
                "<path d='M70 {y}H780' stroke='#ddd'/><text x='64' y='{y}' dy='4' text-anchor='end'>{level_ms:.1} ms</text>"
            );
        }
        for (index, ((name, points), color)) in self.series.iter().zip(COLORS).enumerate().rev() {
            let points: Vec<_> =
                points.iter().map(|&point| place(point)).map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
            let _ = writeln!(
                body,
                "<polyline points='{}' fill='none' stroke='{color}'/><text x='{}' y='284' fill='{color}'>{name}</text>",
                points.join(" "),
                70 + 100 * index
            );
        }
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 800 296' font-family='sans-serif' font-size='13'>\n\
             <rect width='800' height='296' fill='white'/>\n{body}</svg>\n"
        )
    }
}
