//! Bind groups are the dearest part of recording, and most frames repeat those of a recent one.

use std::num::NonZero;

use arrayvec::ArrayVec;
use framelift_core::shader::BindingKind;
use framelift_core::{Argument, BufferImport, Recording, Result};
use wgpu::BindingResource;

use crate::resources::Resources;
use crate::{Buffer, Device, Image};

/// A group keeps the host's textures alive, so it goes after this many recordings without use. That is longer than
/// the cycle of three host images by two turns of history by three generated frames.
const KEPT_RECORDINGS: u64 = 32;

#[derive(Clone, PartialEq)]
enum Bound {
    Constants(usize, usize),
    Image(usize),
    HostImage(wgpu::TextureView),
    Buffer(usize),
    HostBuffer(wgpu::Buffer, u64),
    Sampler,
}

struct Known {
    bound: Vec<Bound>,
    group: wgpu::BindGroup,
    /// The number of the last recording that used it.
    used: u64,
}

#[derive(Default)]
pub struct BindGroups {
    /// By pipeline. Each has so few that comparing them is quicker than hashing one.
    groups: Vec<Vec<Known>>,
    recording: u64,
    /// Room for the arguments of the group that is looked for.
    wanted: Vec<Bound>,
}

impl BindGroups {
    pub fn next_recording(&mut self) {
        self.recording += 1;
        self.groups.iter_mut().for_each(|known| known.retain(|known| self.recording - known.used <= KEPT_RECORDINGS));
    }

    pub fn get(
        &mut self,
        device: &Device,
        resources: &Resources,
        pipeline: usize,
        arguments: &[Argument],
        hosts: &[&Image],
        host_buffers: &[BufferImport<impl AsRef<Buffer>>],
    ) -> Result<wgpu::BindGroup> {
        let bind = |argument: &Argument| match *argument {
            Argument::Constants(ref at) => Bound::Constants(at.start, at.len()),
            Argument::Image(framelift_core::Image::Own(index)) => Bound::Image(index),
            Argument::Image(framelift_core::Image::Host(index)) => Bound::HostImage(hosts[index].view().clone()),
            Argument::Buffer(framelift_core::Buffer::Own(index)) => Bound::Buffer(index),
            Argument::Buffer(framelift_core::Buffer::Host(index)) => {
                Bound::HostBuffer(host_buffers[index].buffer.as_ref().0.clone(), host_buffers[index].bytes)
            }
            Argument::Sampler => Bound::Sampler,
        };
        self.wanted.clear();
        self.wanted.extend(arguments.iter().map(bind));
        self.groups.resize_with(resources.pipelines.len(), Vec::new);
        let all = &mut self.groups[pipeline];
        if let Some(known) = all.iter_mut().find(|known| known.bound == self.wanted) {
            known.used = self.recording;
            return Ok(known.group.clone());
        }
        // This is where wgpu finds a texture that is destroyed, or another device's.
        let group =
            device.catching("binding a frame's images", || create(device.raw(), resources, pipeline, &self.wanted))?;
        all.push(Known { bound: self.wanted.clone(), group: group.clone(), used: self.recording });
        Ok(group)
    }
}

fn create(device: &wgpu::Device, resources: &Resources, pipeline: usize, bound: &[Bound]) -> wgpu::BindGroup {
    let pipeline = &resources.pipelines[pipeline];
    let entries = pipeline.shader.bindings.iter().zip(bound).map(|(binding, bound)| {
        let resource = match *bound {
            Bound::Constants(start, length) => BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &resources.constants,
                offset: start as u64,
                size: NonZero::new(length as u64),
            }),
            Bound::Image(index) => BindingResource::TextureView(resources.images[index].view()),
            Bound::HostImage(ref view) => BindingResource::TextureView(view),
            Bound::Buffer(index) => resources.buffers[index].as_entire_binding(),
            Bound::HostBuffer(ref buffer, bytes) => {
                BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: NonZero::new(bytes) })
            }
            Bound::Sampler => {
                let linear = binding.kind == BindingKind::Sampler { linear: true };
                BindingResource::Sampler(&resources.samplers[usize::from(linear)])
            }
        };
        wgpu::BindGroupEntry { binding: binding.number, resource }
    });
    let entries: ArrayVec<_, { Recording::MAX_BINDINGS }> = entries.collect();
    let label = Some(pipeline.shader.name);
    device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &pipeline.layout, entries: &entries })
}
