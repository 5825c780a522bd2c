// Which way a row goes at a split. `tree.rs` writes the splits into the plan.

struct Route {
    panel: Panel,
    // The feature's place in each row or, if it is sparse, the first place that it can have.
    position: u32,
    is_sparse: u32,
    first_cell: u32,
    cells: u32,
    // Whether a row with none of those cells goes left.
    absent_left: u32,
    left_child: u32,
    // Where the plan has a bit for each cell that goes left.
    bits: u32,
}

fn read_route(at: u32) -> Route {
    return Route(
        read_panel(plan[at]), plan[at + 1u], plan[at + 2u], plan[at + 3u], plan[at + 4u],
        plan[at + 5u], plan[at + 6u], at + 7u,
    );
}

// The row's cell among the feature's. It is past them if the row has none.
fn cell_of(route: Route, row: u32) -> u32 {
    let panel = route.panel;
    if panel.form == BYTES {
        let word = codes[panel.start + row * panel.stride + (route.position >> 2u)];
        return (word >> (8u * (route.position & 3u))) & 0xffu;
    }
    let ends = entries(panel, row);
    var low = ends.x + route.position;
    // A row's cells ascend.
    var high = select(low, ends.y, route.is_sparse != 0u);
    while low < high {
        let middle = (low + high) >> 1u;
        if entry(middle) < route.first_cell {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    if low >= ends.y {
        return route.cells;
    }
    return entry(low) - route.first_cell;
}

fn goes_left(route: Route, row: u32) -> bool {
    let cell = cell_of(route, row);
    if cell >= route.cells {
        return route.absent_left != 0u;
    }
    return ((plan[route.bits + (cell >> 5u)] >> (cell & 31u)) & 1u) != 0u;
}
