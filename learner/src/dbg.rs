//! Temporary tracing.
use std::cell::RefCell;
use std::collections::BTreeMap;
thread_local! {
    static PHASE: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
    static COST: RefCell<BTreeMap<String, usize>> = const { RefCell::new(BTreeMap::new()) };
}
pub static LEVEL: std::sync::LazyLock<u8> = std::sync::LazyLock::new(|| {
    std::env::var("OSTEND_TRACE").ok().and_then(|v| v.parse().ok()).unwrap_or(0)
});
pub struct Phase;
pub fn phase(name: &'static str) -> Phase {
    PHASE.with_borrow_mut(|p| p.push(name));
    Phase
}
impl Drop for Phase {
    fn drop(&mut self) {
        PHASE.with_borrow_mut(|p| p.pop());
    }
}
pub fn count(n: usize) {
    if *LEVEL > 0 {
        let key = PHASE.with_borrow(|p| {
            format!("{}/{}", if p.contains(&"type") { "type" } else { "" }, p.last().unwrap_or(&""))
        });
        COST.with_borrow_mut(|c| *c.entry(key).or_default() += n);
    }
}
pub fn costs() -> String {
    COST.with_borrow(|c| format!("{c:?}"))
}
pub fn level() -> u8 {
    LEVEL.saturating_sub(PHASE.with_borrow(|p| p.contains(&"type")) as u8 * 2)
}
macro_rules! trace { ($l:expr, $($a:tt)*) => { if crate::dbg::level() >= $l { eprintln!($($a)*) } } }
pub(crate) use trace;
