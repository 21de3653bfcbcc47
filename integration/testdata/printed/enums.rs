// Each "want" line has an expression, and the value that the code gives it. See integration/print_test.go.
#![allow(dead_code, unused_variables)]
use std::{num::NonZeroU32, rc::Rc, sync::Arc};

enum Shape { Empty, Circle(u32), Rect { wide: u16, high: u16 } }
#[repr(i8)]
enum Sign { Minus = -1, Plus = 1 }
enum Tree { Leaf, Node(Box<Tree>, i8) }
struct Metres(f64);
struct Point { x: u8, y: u64 }

mod config { pub static mut LIMIT: u32 = 5; }
static NAME: &str = "ledger";

fn draw(label: &str, point: &Point, sizes: &mut [i16]) {
    let title = String::from("größe");
    let mut numbers: Vec<u32> = vec![1, 2, 3, 4];
    numbers.pop();
    let words = vec![String::from("a"), String::new()];
    let none: Vec<u8> = Vec::new();
    let units = vec![(); 2];
    let boxed: Box<str> = "boxed".into();
    let some = Some(-64i64);
    let nothing: Option<i64> = None;
    let niche = Some(String::from("in a niche"));
    let no_string: Option<String> = None;
    let twice: Option<Option<bool>> = Some(None);
    let letter = Some('é');
    let non_zero = NonZeroU32::new(0);
    let borrowed = Some(&numbers[1]);
    let good: Result<u8, String> = Ok(7);
    let bad: Result<(), String> = Err("no".into());
    let certain: Result<u8, std::convert::Infallible> = Ok(8);
    let (empty, circle, rect) = (Shape::Empty, Shape::Circle(75), Shape::Rect { wide: 1, high: 2 });
    let sign = Sign::Minus;
    let tree = Tree::Node(Box::new(Tree::Node(Box::new(Tree::Leaf), -2)), -1);
    let tuple = (1u8, "two", Metres(3.5));
    let counted = Rc::new(Point { x: 1, y: 2 });
    let shared = Arc::new(vec![9u8]);
    let huge = u128::MAX;
    unsafe { config::LIMIT += NAME.len() as u32 };
    std::process::abort();
}
// want: label => "north"
// want: point => ADDRESS: {x = 3, y = 4}
// want: point.y => 4
// want: sizes => {-1, 2}
// want: sizes[0] => -1
// want: title => "größe"
// want: numbers => {1, 2, 3}
// want: numbers[3] => !outside its 3 elements
// want: words => {"a", ""}
// want: none => {}
// want: units => {(), ()}
// want: boxed => "boxed"
// want: some => Some(-64)
// want: nothing => None
// want: niche => Some("in a niche")
// want: no_string => None
// want: twice => Some(None)
// want: letter => Some(233 'é')
// want: non_zero => None
// want: borrowed => Some(ADDRESS: 2)
// want: good => Ok(7)
// want: bad => Err("no")
// want: certain => Ok(8)
// want: empty => Empty
// want: circle => Circle(75)
// want: rect => Rect {wide = 1, high = 2}
// want: rect.high => 2
// want: sign => Minus
// want: tree => Node(ADDRESS: Node(ADDRESS: Leaf, -2), -1)
// want: tuple => (1, "two", Metres(3.5))
// want: counted => ADDRESS: {x = 1, y = 2}
// want: shared[0] => 9
// want: huge => 340282366920938463463374607431768211455
// want: config::LIMIT => 11
// want: NAME => "ledger"

fn main() { draw(&"northwest"[..5], &Point { x: 3, y: 4 }, &mut [-1, 2]) }
