//! The live demo: framelift on the left, the small frames as they were rendered on the right.

mod controls;
mod game;

use std::collections::VecDeque;

use anyhow::Result;
use framelift_core::Size;
use framelift_core::upscale::UpscaleModel;
use framelift_offline::GpuOptions;
use framelift_pacing::simulator::Shown;
use framelift_scenes::{Bar, Dashboard};
use framelift_vulkan::presenter::Status;

use crate::window::{Input, Window};
use controls::Controls;
use game::Game;

/// Runs until the window is closed, and returns the presenter's account. `models` are those to choose from, by name.
pub fn run(size: Size, gpu: &GpuOptions, models: &[(String, UpscaleModel)]) -> Result<Status> {
    let mut controls = Controls::new(models);
    let mut window = Window::open(&controls.title(), size, gpu, controls.pacing(), None)?;
    let (mut game, mut shown) = (Game::new(&window.session)?, VecDeque::new());
    loop {
        game.wait_for_last_frame()?;
        let time_ns = window.presenter.wait_for_frame_start();
        // A window too small for the panel shows the picture scaled down; a minimised one shows nothing.
        let (Size { width, height }, least) = (window.size(), Dashboard::SMALLEST);
        let size = Size::new(width.max(least.width), height.max(least.height));
        for input in window.inputs() {
            match input {
                Input::Close | Input::Key('q') => return Ok(window.presenter.status()),
                Input::Key(key) => controls.press(key),
                Input::Click([x, y]) => {
                    let place = [x * size.width as f32 / width as f32, y * size.height as f32 / height as f32];
                    Dashboard::line_at(size, place).into_iter().for_each(|line| controls.click(line));
                }
            }
            window.presenter.configure(controls.pacing())?;
            window.set_title(&controls.title());
        }
        shown.extend(window.presenter.take_shown());
        shown.drain(..shown.len().saturating_sub(Dashboard::BARS + 1));
        let (bars, top_ms) = graph(shown.make_contiguous());
        let lines = controls.lines(&window.presenter.status(), top_ms);
        window.presenter.present(game.render(time_ns, size, &controls, lines, bars)?)?;
    }
}

/// How long each picture stayed, and the time that a full bar stands for.
fn graph(shown: &[Shown]) -> (Vec<Bar>, f32) {
    let stays =
        shown.windows(2).map(|pair| (pair[1].shown_ns.saturating_sub(pair[0].shown_ns) as f32 / 1e6, pair[0].real));
    let mean_ms = stays.clone().map(|stay| stay.0).sum::<f32>() / stays.len().max(1) as f32;
    // A power of two, so that the scale holds still.
    let top_ms = ((1.5 * mean_ms) as u32).next_power_of_two() as f32;
    (stays.map(|(stay_ms, real)| Bar { height: stay_ms / top_ms, real }).collect(), top_ms)
}
