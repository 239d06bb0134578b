//! Embeddedness and dispersion in differential dataflow: the peer of `bench/counts.cc`, with the
//! same phases and output.
//!
//!     dataflow EDGES.csv WORKERS STEP:COUNT...

use std::collections::HashMap;
use std::sync::Barrier;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Instant;

use differential_dataflow::VecCollection;
use differential_dataflow::input::Input;
use differential_dataflow::operators::CountTotal;
use timely::dataflow::ProbeHandle;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static EMBEDDEDNESS: AtomicI64 = AtomicI64::new(0);
static DISPERSION: AtomicI64 = AtomicI64::new(0);

type Pair = (u32, u32);
type Rows<'scope, Row> = VecCollection<'scope, u32, Row, i32>;

/// Each triangle once, in ascending order, from pairs in ascending order.
fn triangles(friendships: Rows<Pair>) -> Rows<(u32, u32, u32)> {
    let higher = friendships.clone().arrange_by_key();
    higher
        .clone()
        .join_core(higher, |&a, &b, &c| (b < c).then_some(((b, c), a)))
        .semijoin(friendships)
        .map(|((b, c), a)| (a, b, c))
}

/// An (ego, friend) for each untied pair whose only common neighbour in the circle is that friend.
///
/// A pair's neighbours are counted and summed in its difference, so that the state has a row per
/// pair and not per path. Where the count is one, the sum names the neighbour.
fn bridges(triangles: Rows<(u32, u32, u32)>) -> Rows<Pair> {
    let ties = triangles.flat_map(|(a, b, c)| [(a, b, c), (b, a, c), (c, a, b)]);
    let neighbours = ties
        .clone()
        .flat_map(|(ego, s, t)| [((ego, s), t), ((ego, t), s)])
        .arrange_by_key();
    let paths = neighbours
        .clone()
        .join_core(neighbours, |&(ego, via), &s, &t| {
            (s < t).then_some(((ego, s, t), via))
        })
        .explode(|(pair, via)| Some((pair, (1, via as i32))));
    // A tie counts as two paths, which rules its pair out.
    ties.explode(|pair| Some((pair, (2, 0))))
        .concat(paths)
        .count_total_core::<i32>()
        .flat_map(|((ego, _, _), (count, via))| (count == 1).then_some((ego, via as u32)))
}

/// Keeps `total` at `weight` times the sum of the squares of each tie's count.
fn tally(ties: Rows<Pair>, weight: i64, total: &'static AtomicI64, probe: &ProbeHandle<u32>) {
    ties.count_total()
        .inspect(move |&((_, count), _, sign)| {
            total.fetch_add(weight * sign as i64 * i64::from(count).pow(2), Relaxed);
        })
        .probe_with(probe);
}

fn read_changes(path: &str) -> Vec<(Pair, i32)> {
    let text = std::fs::read_to_string(path).expect("the edges");
    let mut numbers = HashMap::new();
    let mut changes = Vec::new();
    for line in text.lines().skip(1) {
        let cells: Vec<_> = line.split(',').collect();
        let [a, b] = [cells[0], cells[1]].map(|name| {
            let next = numbers.len() as u32;
            *numbers.entry(name).or_insert(next)
        });
        let sign = if cells.get(2) == Some(&"remove") {
            -1
        } else {
            1
        };
        changes.push(((a.min(b), a.max(b)), sign));
    }
    changes
}

fn resident_bytes() -> usize {
    let pages = std::fs::read_to_string("/proc/self/statm").expect("Linux");
    4096 * number(pages.split(' ').nth(1).expect("the resident pages"))
}

fn number(text: &str) -> usize {
    text.parse().expect("a number")
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let changes = read_changes(&args[1]);
    let workers = number(&args[2]);
    let before = resident_bytes();
    let together = Barrier::new(workers);
    timely::execute(timely::Config::process(workers), move |worker| {
        let probe = ProbeHandle::new();
        let mut input = worker.dataflow(|scope| {
            let (input, friendships) = scope.new_collection();
            let triangles = triangles(friendships);
            let sides = triangles
                .clone()
                .flat_map(|(a, b, c)| [(a, b), (a, c), (b, c)]);
            tally(sides, 2, &EMBEDDEDNESS, &probe); // once for each direction
            tally(bridges(triangles), 1, &DISPERSION, &probe);
            input
        });
        let mut rest = &changes[..];
        for phase in &args[3..] {
            let (step, count) = phase.split_once(':').expect("STEP:COUNT");
            let began = Instant::now();
            let taken = rest.split_off(..number(count)).expect("enough rows");
            for batch in taken.chunks(number(step)) {
                for &(pair, sign) in batch.iter().skip(worker.index()).step_by(workers) {
                    input.update(pair, sign);
                }
                input.advance_to(input.time() + 1);
                input.flush();
                worker.step_while(|| probe.less_than(input.time()));
            }
            if together.wait().is_leader() {
                let seconds = began.elapsed().as_secs_f64();
                let bytes = resident_bytes() - before;
                println!("{seconds} {bytes} {EMBEDDEDNESS:?} {DISPERSION:?}");
            }
            together.wait();
        }
    })
    .expect("the workers");
}
