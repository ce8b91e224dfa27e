// Where the values that pass between shaders lie in the scratch buffer: in planes of 16 channels, row by row.

struct Grid {
    // The size of the coarsest grid. Every other is a power of two times as fine.
    cells: vec2i,
}

struct Tensor {
    // In slices for each coarsest cell.
    start: i32,
    fineness: u32,
}

var<uniform> grid: Grid;

fn holds(tensor: Tensor, cell: vec2i) -> bool {
    return all(vec2u(cell) < vec2u(grid.cells << vec2(tensor.fineness)));
}

fn slice_index(tensor: Tensor, plane: i32, cell: vec2i) -> i32 {
    let size = grid.cells << vec2(tensor.fineness);
    return tensor.start * grid.cells.x * grid.cells.y + (plane * size.y + cell.y) * size.x + cell.x;
}
