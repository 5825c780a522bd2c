// What every kernel shares: its plan, and reading one shard's bins. `matrix.rs` writes those.

// The number of workgroups that have work, and then each kernel's own orders.
@group(0) @binding(0) var<storage, read> plan: array<u32>;
// A `Panel` for each panel, and then their rows.
@group(0) @binding(1) var<storage, read> codes: array<u32>;

// Workgroups fill a grid, since one dimension may be too short for them all.
fn group_number(id: vec3<u32>, grid: vec3<u32>) -> u32 {
    return id.y * grid.x + id.x;
}

struct Panel {
    form: u32,
    // The word at which its rows start or, if they are ragged, their offsets.
    start: u32,
    // From one row to the next: words if it holds bytes, or else entries.
    stride: u32,
}

fn read_panel(index: u32) -> Panel {
    return Panel(codes[3u * index], codes[3u * index + 1u], codes[3u * index + 2u]);
}

// Where a row's 16-bit entries start and end.
fn entries(panel: Panel, row: u32) -> vec2<u32> {
    if panel.form == RAGGED {
        return vec2(codes[panel.start + row], codes[panel.start + row + 1u]);
    }
    let first = 2u * panel.start + row * panel.stride;
    return vec2(first, first + panel.stride);
}

fn entry(at: u32) -> u32 {
    return (codes[at >> 1u] >> (16u * (at & 1u))) & 0xffffu;
}
