// The lists of rows, in which each node's lie together. See `nodes.rs`.

@group(0) @binding(2) var<storage, read_write> lists: array<u32>;
// For each division of the last batch, the rows that went left and those that went right.
@group(0) @binding(3) var<storage, read_write> tallies: array<atomic<u32>>;

fn row_at(place: u32) -> u32 {
    if place >= IN_ORDER {
        return place - IN_ORDER;
    }
    return lists[place];
}
