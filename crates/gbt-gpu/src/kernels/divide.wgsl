// Moves rows from a node to its children, in one pass. A workgroup takes a run of the node's rows,
// and claims room for the left ones from the front of the node's place in the other list, and for
// the right ones from the back. Runs land in any order, which changes no sum, but each keeps its
// own, so that later reads stay close together.
//
// The plan: groups, where `lists` has the sample, a `Run` for each group, and the routes.

@group(0) @binding(2) var<storage, read_write> lists: array<u32>;
// For each division, the rows that went left and those that went right.
@group(0) @binding(3) var<storage, read_write> tallies: array<atomic<u32>>;

struct Run {
    first: u32,
    len: u32,
    // 0 divides by the sample.
    route: u32,
    tally: u32,
    front: u32,
    back: u32,
}

const EACH = RUN_ROWS / THREADS;
const MASKS = RUN_ROWS / 32u;

var<workgroup> by_thread: array<u32, THREADS>;
// A bit for each of the run's rows that goes left, and how many do before each word of them.
var<workgroup> masks: array<u32, MASKS>;
var<workgroup> lefts_before: array<u32, MASKS>;
var<workgroup> claimed: vec2<u32>;

fn is_sampled(row: u32) -> bool {
    return ((lists[plan[1] + (row >> 2u)] >> (8u * (row & 3u))) & 1u) != 0u;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    // Spare groups do not return early, which some compilers refuse before a barrier.
    var run = Run();
    let group = group_number(id, grid);
    if group < plan[0] {
        let at = 2u + 6u * group;
        run = Run(plan[at], plan[at + 1u], plan[at + 2u], plan[at + 3u], plan[at + 4u], plan[at + 5u]);
    }
    var route = Route();
    if run.route != 0u {
        route = read_route(run.route);
    }

    var rows: array<u32, EACH>;
    var lefts = 0u;
    for (var turn = 0u; turn < EACH; turn++) {
        let at = turn * THREADS + thread;
        if at < run.len {
            let row = row_at(run.first + at);
            rows[turn] = row;
            if run.route != 0u {
                lefts |= u32(goes_left(route, row)) << turn;
            } else {
                lefts |= u32(is_sampled(row)) << turn;
            }
        }
    }
    by_thread[thread] = lefts;
    workgroupBarrier();

    if thread < MASKS {
        var mask = 0u;
        for (var step = 0u; step < 32u; step++) {
            // Each thread starts at another bank of memory.
            let bit = (step + thread) & 31u;
            let at = 32u * thread + bit;
            mask |= ((by_thread[at % THREADS] >> (at / THREADS)) & 1u) << bit;
        }
        masks[thread] = mask;
    }
    workgroupBarrier();

    if thread < MASKS {
        var before = 0u;
        for (var word = 0u; word < thread; word++) {
            before += countOneBits(masks[word]);
        }
        lefts_before[thread] = before;
        if thread == MASKS - 1u && run.len > 0u {
            let left = before + countOneBits(masks[thread]);
            let right = run.len - left;
            claimed = vec2(
                run.front + atomicAdd(&tallies[run.tally], left),
                run.back - atomicAdd(&tallies[run.tally + 1u], right) - right,
            );
        }
    }
    workgroupBarrier();

    for (var turn = 0u; turn < EACH; turn++) {
        let at = turn * THREADS + thread;
        if at < run.len {
            let earlier = masks[at >> 5u] & ((1u << (at & 31u)) - 1u);
            let rank = lefts_before[at >> 5u] + countOneBits(earlier);
            let is_left = ((lefts >> turn) & 1u) != 0u;
            lists[select(claimed.y + at - rank, claimed.x + rank, is_left)] = rows[turn];
        }
    }
}
