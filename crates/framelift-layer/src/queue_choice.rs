//! Which of a device's queues the layer works on.

use ash::vk;

/// The queue that the layer uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueChoice {
    pub family: u32,
    pub index: u32,
    /// The program did not ask for it.
    pub spare: bool,
}

/// A queue of the family that the program renders on, so that images need not change hands: one more if there is one.
pub fn choose_queue(
    asked: &[vk::DeviceQueueCreateInfo<'_>],
    families: &[vk::QueueFamilyProperties],
) -> Option<QueueChoice> {
    let can = |info: &&vk::DeviceQueueCreateInfo<'_>, flags| {
        families[info.queue_family_index as usize].queue_flags.contains(flags)
    };
    let usable = asked.iter().filter(|info| info.flags.is_empty() && can(info, vk::QueueFlags::COMPUTE));
    let info = usable.min_by_key(|info| !can(info, vk::QueueFlags::GRAPHICS))?;
    let family = info.queue_family_index;
    let taken: u32 =
        asked.iter().filter(|other| other.queue_family_index == family).map(|other| other.queue_count).sum();
    let spare = taken < families[family as usize].queue_count;
    Some(QueueChoice { family, index: if spare { info.queue_count } else { 0 }, spare })
}

#[cfg(test)]
mod tests {
    use vk::QueueFlags as Can;

    use super::*;

    fn choose(asked: &[(u32, u32)]) -> Option<(u32, u32, bool)> {
        let families = [(Can::TRANSFER, 2), (Can::COMPUTE, 4), (Can::GRAPHICS | Can::COMPUTE, 2)].map(
            |(queue_flags, queue_count)| vk::QueueFamilyProperties { queue_flags, queue_count, ..Default::default() },
        );
        let describe = |&(queue_family_index, queue_count)| vk::DeviceQueueCreateInfo {
            queue_family_index,
            queue_count,
            ..Default::default()
        };
        let asked: Vec<_> = asked.iter().map(describe).collect();
        choose_queue(&asked, &families).map(|choice| (choice.family, choice.index, choice.spare))
    }

    #[test]
    fn the_layer_takes_a_spare_queue_of_the_rendering_family_or_else_shares_its_first() {
        assert_eq!(choose(&[(0, 1), (1, 1), (2, 1)]), Some((2, 1, true)));
        assert_eq!(choose(&[(1, 1), (2, 2)]), Some((2, 0, false)));
        assert_eq!(choose(&[(1, 3)]), Some((1, 3, true)));
        assert_eq!(choose(&[(0, 1)]), None);
    }
}
