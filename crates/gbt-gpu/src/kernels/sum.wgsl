// Adds rows to histograms. A workgroup takes some of a node's rows and one tile of cells, sums them
// in its own memory, and then adds that to the node's histogram. Neighbouring groups take the same
// rows, so these are fetched from memory once.
//
// Sums have 64 bits but atomics 32, so an add that wraps the low word carries into the high one.
// Local low words start halfway up. They then wrap so seldom with narrow gradients that those need
// no local high words.
//
// The plan: groups, the first tile, the number of tiles, the cells of a plane, the fewest rows that
// are worth a group, and the `Share`s.

@group(0) @binding(2) var<storage, read> lists: array<u32>;
// As `divide.wgsl` left them.
@group(0) @binding(3) var<storage, read> tallies: array<u32>;
// A `Tile` for each tile, and then the first cells of the features held as bytes.
@group(0) @binding(4) var<storage, read> tiles: array<u32>;
@group(0) @binding(5) var<storage, read> gradients: array<Packed>;
// By node, plane and cell: the low word, and the high.
@group(0) @binding(6) var<storage, read_write> sums: array<atomic<u32>>;

struct Tile {
    panel: u32,
    // The part of each row that can have its cells, in words if it holds bytes, or else entries.
    first_place: u32,
    end_place: u32,
    // Cells past the first `LOCAL_CELLS` go straight to `sums`.
    first_cell: u32,
    cells: u32,
    // Where its first cell is in a plane.
    out: u32,
    // The threads that share a row.
    lanes: u32,
    starts: u32,
}

// One of `parts` shares of a node's rows. If the node has just been made, `first` and `len` are
// its parent's, and the tally says how many of them went left.
struct Share {
    first: u32,
    len: u32,
    side: u32,
    tally: u32,
    part: u32,
    parts: u32,
    node: u32,
}

const HALFWAY = 0x80000000u;
// Each plane's low words, and then the high words of `g` and `h` if they are wide.
var<workgroup> local: array<atomic<u32>, LOCAL_WORDS>;

var<private> owned: u32;
var<private> out: u32;
var<private> plane_cells: u32;

fn read_tile(index: u32) -> Tile {
    let at = 8u * index;
    return Tile(
        tiles[at], tiles[at + 1u], tiles[at + 2u], tiles[at + 3u],
        tiles[at + 4u], tiles[at + 5u], tiles[at + 6u], tiles[at + 7u],
    );
}

fn read_share(index: u32) -> Share {
    let at = 5u + 7u * index;
    return Share(
        plan[at], plan[at + 1u], plan[at + 2u], plan[at + 3u],
        plan[at + 4u], plan[at + 5u], plan[at + 6u],
    );
}

// Where the share starts and ends in `lists`.
fn places(share: Share) -> vec2<u32> {
    var first = share.first;
    var len = share.len;
    if share.side != WHOLE {
        let left = tallies[share.tally];
        first += select(left, 0u, share.side == LEFT);
        len = select(len - left, left, share.side == LEFT);
    }
    let each = max((len + share.parts - 1u) / share.parts, plan[4]);
    return first + min(vec2(share.part, share.part + 1u) * each, vec2(len));
}

// A row's `g` and `h`, each as a low and a high word.
fn derivatives(row: u32) -> vec4<u32> {
    let both = gradients[row];
    if WIDE {
        let h = vec2(both[PACKED_WORDS - 2u], both[PACKED_WORDS - 1u]);
        let low = (h.x >> COUNT_BITS) | (h.y << (32u - COUNT_BITS));
        return vec4(both.xy, low, h.y >> COUNT_BITS);
    }
    return vec4(both.y, 0u - (both.y >> 31u), both.x, 0u);
}

fn word_of(plane: u32, cell: u32) -> u32 {
    return 2u * (out + plane * plane_cells + cell);
}

fn add_to_sums(plane: u32, cell: u32, value: vec2<u32>) {
    let word = word_of(plane, cell);
    let old = atomicAdd(&sums[word], value.x);
    let high = value.y + u32(old + value.x < old);
    if high != 0u {
        atomicAdd(&sums[word + 1u], high);
    }
}

fn add_to_local(plane: u32, cell: u32, value: vec2<u32>) {
    let old = atomicAdd(&local[plane * LOCAL_CELLS + cell], value.x);
    let high = value.y + u32(old + value.x < old);
    if high != 0u {
        if WIDE {
            atomicAdd(&local[(PLANES + plane) * LOCAL_CELLS + cell], high);
        } else {
            atomicAdd(&sums[word_of(plane, cell) + 1u], high);
        }
    }
}

// `cell` counts from the tile's first, and may be another tile's.
fn add(cell: u32, row: vec4<u32>) {
    if cell < min(owned, LOCAL_CELLS) {
        add_to_local(0u, cell, row.xy);
        add_to_local(1u, cell, row.zw);
        if PLANES == 3u {
            atomicAdd(&local[2u * LOCAL_CELLS + cell], 1u);
        }
    } else if cell < owned {
        add_to_sums(0u, cell, row.xy);
        add_to_sums(1u, cell, row.zw);
        if PLANES == 3u {
            add_to_sums(2u, cell, vec2(1u, 0u));
        }
    }
}

// A thread keeps to one word of each row, which has four features.
fn add_bytes(tile: Tile, panel: Panel, range: vec2<u32>, seat: u32, lane: u32) {
    // Neighbouring rows start at different features, or they would queue at each one's common bin.
    let order = (vec4(0u, 1u, 2u, 3u) + seat) & vec4(3u);
    let at = tile.starts + 4u * lane + order;
    let starts = vec4(tiles[at.x], tiles[at.y], tiles[at.z], tiles[at.w]);
    let first_word = panel.start + tile.first_place + lane;
    let seats = THREADS / tile.lanes;
    for (var place = range.x + seat; place < range.y; place += seats) {
        let row = row_at(place);
        let word = codes[first_word + row * panel.stride];
        let cells = starts + ((vec4(word) >> (8u * order)) & vec4(0xffu));
        let values = derivatives(row);
        add(cells.x, values);
        add(cells.y, values);
        add(cells.z, values);
        add(cells.w, values);
    }
}

fn add_entries(tile: Tile, panel: Panel, range: vec2<u32>, seat: u32, lane: u32) {
    let seats = THREADS / tile.lanes;
    for (var place = range.x + seat; place < range.y; place += seats) {
        let row = row_at(place);
        let ends = entries(panel, row);
        let end = min(ends.x + tile.end_place, ends.y);
        let values = derivatives(row);
        for (var at = ends.x + tile.first_place + lane; at < end; at += tile.lanes) {
            add(entry(at) - tile.first_cell, values);
        }
    }
}

fn flush(plane: u32, cell: u32) {
    let low = atomicLoad(&local[plane * LOCAL_CELLS + cell]);
    var value = vec2(low - HALFWAY, 0u - u32(low < HALFWAY));
    if WIDE && plane < 2u {
        value.y += atomicLoad(&local[(PLANES + plane) * LOCAL_CELLS + cell]);
    }
    if (value.x | value.y) != 0u {
        add_to_sums(plane, cell, value);
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    // Spare groups do not return early, which some compilers refuse before a barrier.
    let group = group_number(id, grid);
    let tile = read_tile(plan[1] + group % plan[2]);
    let share = read_share(min(group, plan[0] - 1u) / plan[2]);
    let range = places(share);
    owned = select(0u, tile.cells, group < plan[0] && range.x < range.y);
    plane_cells = plan[3];
    out = share.node * PLANES * plane_cells + tile.out;
    let local_cells = min(owned, LOCAL_CELLS);

    for (var cell = thread; cell < local_cells; cell += THREADS) {
        for (var plane = 0u; plane < LOCAL_WORDS / LOCAL_CELLS; plane++) {
            atomicStore(&local[plane * LOCAL_CELLS + cell], select(0u, HALFWAY, plane < PLANES));
        }
    }
    workgroupBarrier();

    let seat = thread / tile.lanes;
    if owned > 0u && seat < THREADS / tile.lanes {
        let panel = read_panel(tile.panel);
        if panel.form == BYTES {
            add_bytes(tile, panel, range, seat, thread % tile.lanes);
        } else {
            add_entries(tile, panel, range, seat, thread % tile.lanes);
        }
    }
    workgroupBarrier();

    for (var cell = thread; cell < local_cells; cell += THREADS) {
        for (var plane = 0u; plane < PLANES; plane++) {
            flush(plane, cell);
        }
    }
}
