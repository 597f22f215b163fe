use std::num::NonZeroUsize;
use std::time::Instant;

use ostend_learner::oracle::{Budget, Journalled, Limits, Oracle, Pool, Stop, Supervisor};

#[test]
fn an_empty_batch_tells_of_time_and_interruption_but_not_of_the_limit_on_queries() {
    let never = |_: &str| -> bool { panic!("a poll is no query") };
    let limits = Limits::new(Some(0), None);
    let workers = Pool::new(Journalled::new(never, None), NonZeroUsize::MIN);
    let mut budget = Budget::new(workers, limits.clone());
    let mut supervisor = Supervisor::new(&mut budget);
    assert_eq!(supervisor.ask(&["x"]), Err(Stop::Queries));
    assert_eq!(supervisor.ask(&[]), Ok(vec![]));
    limits.interrupt();
    assert_eq!(supervisor.ask(&[]), Err(Stop::Interrupted));

    let mut late = Budget::new(never, Limits::new(None, Some(Instant::now())));
    assert_eq!(Supervisor::new(&mut late).ask(&[]), Err(Stop::Time));
}
