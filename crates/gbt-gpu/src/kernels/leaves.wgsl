// Sends every row down the tree, and writes its leaf's number in as few bytes as hold it. Rows are
// read and written in order, and those outside the sample need no list.
//
// The plan: groups, rows, the bits of a number, each node's route or 0, and the routes.

@group(0) @binding(2) var<storage, read_write> leaves: array<u32>;

fn leaf_of(row: u32) -> u32 {
    var node = 0u;
    while plan[3u + node] != 0u {
        let route = read_route(plan[3u + node]);
        node = route.left_child + u32(!goes_left(route, row));
    }
    return node;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let word = group_number(id, grid) * THREADS + thread;
    let bits = plan[2];
    let first = word * (32u / bits);
    let end = min(first + 32u / bits, plan[1]);
    var numbers = 0u;
    for (var row = first; row < end; row++) {
        numbers |= leaf_of(row) << (bits * (row - first));
    }
    if first < end {
        leaves[word] = numbers;
    }
}
