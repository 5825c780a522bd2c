// Reading `lists`, in which each node's rows lie together. See `nodes.rs`.

fn row_at(place: u32) -> u32 {
    if place >= IN_ORDER {
        return place - IN_ORDER;
    }
    return lists[place];
}
