//! Writes a recording into a command encoder. wgpu places the barriers itself.

use framelift_core::{Command, Groups, Recording, Step, Timing};

use crate::Image;
use crate::readback::Readback;
use crate::resources::Resources;

pub struct Player<'a> {
    /// Holds the recording's constants, if it has any.
    pub staged: Option<&'a wgpu::Buffer>,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub resources: &'a Resources,
    pub recording: &'a Recording,
    pub hosts: &'a [&'a Image],
    pub readback: Option<&'a mut Readback>,
    pub timing: Timing,
}

fn is_dispatch(step: &Step) -> bool {
    matches!(step.command, Command::Dispatch { .. })
}

impl Player<'_> {
    /// `groups` has a bind group for each dispatch.
    pub fn play(mut self, groups: &[wgpu::BindGroup]) {
        self.timestamp(None);
        if let Some(staged) = self.staged {
            // Not `Queue::write_buffer`, which would land before every recording of the same submission.
            let bytes = self.recording.constants().len() as u64;
            self.encoder.copy_buffer_to_buffer(staged, 0, &self.resources.constants, 0, bytes);
        }
        self.timestamp(None);
        let (timed_apart, mut groups) = (self.timing == Timing::Passes, groups.iter());
        for steps in self.recording.steps().chunk_by(|a, b| !timed_apart && is_dispatch(a) && is_dispatch(b)) {
            self.run(steps, &mut groups);
            if timed_apart {
                self.timestamp(Some(steps[0].name));
            }
        }
        self.timestamp(None);
    }

    fn timestamp(&mut self, step: Option<&'static str>) {
        if let Some(readback) = &mut self.readback {
            readback.timestamp(self.encoder, step);
        }
    }

    /// `steps` is one transfer, or any number of dispatches.
    fn run<'a>(&mut self, steps: &[Step], groups: &mut impl Iterator<Item = &'a wgpu::BindGroup>) {
        let resources = self.resources;
        match steps[0].command {
            Command::Dispatch { .. } => self.dispatch(steps, groups),
            Command::Clear(buffer) => self.encoder.clear_buffer(resources.buffer(buffer), 0, None),
            Command::CopyToImage { buffer, row_pixels, image, rect } => {
                let (destination, extent) = self.resources.image(image, self.hosts).copy(rect);
                let bytes_per_row = destination.texture.format().block_copy_size(None).map(|bytes| bytes * row_pixels);
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
                let source = wgpu::TexelCopyBufferInfo { buffer: resources.buffer(buffer), layout };
                self.encoder.copy_buffer_to_texture(source, destination, extent);
            }
            Command::Report(buffer) => {
                let readback = self.readback.as_mut().expect("a recording that reports has a readback");
                readback.report(self.encoder, resources.buffer(buffer));
            }
        }
    }

    fn dispatch<'a>(&mut self, steps: &[Step], groups: &mut impl Iterator<Item = &'a wgpu::BindGroup>) {
        let description = wgpu::ComputePassDescriptor { label: Some("framelift"), timestamp_writes: None };
        let mut pass = self.encoder.begin_compute_pass(&description);
        let mut bound = None;
        // Each pipeline has its pass's name for debuggers; a debug group as well would cost a string in each frame.
        for (step, group) in steps.iter().zip(groups) {
            let Command::Dispatch { pipeline, groups: grid, .. } = step.command else { continue };
            if bound.replace(pipeline) != Some(pipeline) {
                pass.set_pipeline(&self.resources.pipelines[pipeline].pipeline);
            }
            pass.set_bind_group(0, group, &[]);
            match grid {
                Groups::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
                Groups::Indirect(buffer, offset) => {
                    pass.dispatch_workgroups_indirect(self.resources.buffer(buffer), offset)
                }
            }
        }
    }
}
