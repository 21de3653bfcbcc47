// Panics on an index. A comment @NAME marks the line of function NAME's frame.
mod books {
    pub struct Ledger(pub Vec<i64>);

    impl Ledger {
        #[inline(always)]
        pub fn entry(&self, index: usize) -> i64 {
            self.0.get(index).copied().unwrap_or_else(|| missing(index)) /* @entry */
        }
    }

    #[inline(never)]
    fn missing(index: usize) -> i64 {
        panic!("no entry {}", index) /* @missing */
    }
}

#[inline(never)]
fn _audit(ledger: &books::Ledger) -> i64 {
    ledger.entry(std::env::args().count() + 6) + 1 /* @_audit */
}

fn main() {
    println!("{}", _audit(&books::Ledger(vec![1, 2, 3]))); /* @main */
}
