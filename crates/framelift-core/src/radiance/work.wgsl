// The frame's counts, clamped, each after the grid that covers it.

const GROUP_THREADS = 256u;

struct Work {
    query_groups: vec3u,
    queries: u32,
    training_groups: vec3u,
    samples: u32,
}
