//! What a thread has used, and where it must stop.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How much work may pass before the thread asks whether it has been interrupted.
const CHECKPOINT_INTERVAL: u64 = 250_000;

/// Fresh memory takes time to fill.
const BYTES_PER_UNIT: usize = 2;

/// The budget ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exhausted {
    #[error("the object takes more work than the limit for one of its size")]
    Work,
    #[error("the object takes more memory than the limit for one of its size")]
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Amount {
    pub(super) work: u64,
    pub(super) bytes: u64,
}

impl Amount {
    pub(super) const UNLIMITED: Self = Self { work: u64::MAX, bytes: u64::MAX };

    fn min(self, other: Self) -> Self {
        Self { work: self.work.min(other.work), bytes: self.bytes.min(other.bytes) }
    }

    pub(super) fn less(self, other: Self) -> Self {
        Self { work: self.work.saturating_sub(other.work), bytes: self.bytes.saturating_sub(other.bytes) }
    }
}

struct Meter {
    /// The total of work at which the thread next looks at its limit and its supervision.
    checkpoint: Cell<u64>,
    /// Counting down to it makes [`spend`] one subtraction.
    until_checkpoint: Cell<u64>,
    /// Bytes that stay until the validation ends.
    retained: Cell<u64>,
    /// Bytes that are free again when the step ends.
    allocated: Cell<u64>,
    /// The most that the work, and both kinds of bytes together, may reach.
    limit: Cell<Amount>,
    /// What is left for the further budgets of one review.
    shared: Cell<Amount>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            checkpoint: Cell::new(0),
            until_checkpoint: Cell::new(0),
            retained: Cell::new(0),
            allocated: Cell::new(0),
            limit: Cell::new(Amount::UNLIMITED),
            shared: Cell::new(Amount::UNLIMITED),
        }
    };
    /// Its `most_work` is a total of the thread's work.
    static SUPERVISION: RefCell<Supervision> = const { RefCell::new(Supervision { most_work: None, is_abandoned: None }) };
}

/// Pays for work, before it is done.
#[inline]
pub fn spend(units: usize) {
    METER.with(|meter| match meter.until_checkpoint.get().checked_sub(units as u64) {
        Some(left) => meter.until_checkpoint.set(left),
        None => meter.pass_checkpoint(units as u64),
    });
}

/// Pays for memory that is free again when the [`attempt`](super::attempt) ends, before it is taken.
#[inline]
pub fn allocate(bytes: usize) {
    METER.with(|meter| meter.take(&meter.allocated, bytes as u64));
    spend(bytes / BYTES_PER_UNIT);
}

/// Gives back what [`allocate`] took, for memory that is free again before the attempt ends.
#[inline]
pub fn release(bytes: usize) {
    METER.with(|meter| meter.allocated.set(meter.allocated.get().saturating_sub(bytes as u64)));
}

/// Pays for memory that stays until the validation ends, such as a finding's.
#[inline]
pub fn retain(bytes: usize) {
    METER.with(|meter| meter.take(&meter.retained, bytes as u64));
    spend(bytes / BYTES_PER_UNIT);
}

/// The work so far, and the bytes that are retained.
pub(super) fn used() -> Amount {
    METER.with(|meter| Amount { work: meter.work(), bytes: meter.retained.get() })
}

/// Pays a difference of two [`used`] again.
pub(super) fn repeat(amount: Amount) {
    METER.with(|meter| meter.take(&meter.retained, amount.bytes));
    spend(usize::try_from(amount.work).unwrap_or(usize::MAX));
}

impl Meter {
    /// All that the thread has done, on any budget.
    fn work(&self) -> u64 {
        self.checkpoint.get() - self.until_checkpoint.get()
    }

    fn set_work(&self, work: u64, checkpoint: u64) {
        self.checkpoint.set(checkpoint.max(work));
        self.until_checkpoint.set(checkpoint.saturating_sub(work));
    }

    #[cold]
    fn pass_checkpoint(&self, units: u64) {
        let work = self.work().saturating_add(units);
        SUPERVISION.with_borrow(|supervision| supervision.check(work));
        if work > self.limit.get().work {
            resume_unwind(Box::new(Exhausted::Work));
        }
        self.set_work(work, work.saturating_add(CHECKPOINT_INTERVAL).min(self.limit.get().work));
    }

    #[inline]
    fn take(&self, account: &Cell<u64>, bytes: u64) {
        if self.bytes().saturating_add(bytes) > self.limit.get().bytes {
            resume_unwind(Box::new(Exhausted::Memory));
        }
        account.set(account.get().saturating_add(bytes));
    }

    fn bytes(&self) -> u64 {
        self.retained.get().saturating_add(self.allocated.get())
    }

    fn set_limit(&self, limit: Amount) {
        self.limit.set(limit);
        self.set_work(self.work(), self.checkpoint.get().min(limit.work));
    }
}

/// An amount that separate budgets share until this is dropped.
pub(super) struct Shared {
    outer: Amount,
}

impl Shared {
    pub(super) fn new(amount: Amount) -> Self {
        Self { outer: METER.with(|meter| meter.shared.replace(amount)) }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        METER.with(|meter| meter.shared.set(self.outer));
    }
}

/// A limit that holds until this is dropped.
pub(super) struct Scope {
    outer_limit: Amount,
    /// What was used at the start, if the outer budget is not to pay.
    refund_to: Option<Amount>,
    allocated: u64,
}

impl Scope {
    pub(super) fn separate(amount: Amount) -> Self {
        Self::new(Some(used()), |_| amount.min(METER.with(|meter| meter.shared.get())))
    }

    /// A share of what is left.
    pub(super) fn part(share: impl Fn(u64) -> u64) -> Self {
        Self::new(None, |left| Amount { work: share(left.work), bytes: share(left.bytes) })
    }

    fn new(refund_to: Option<Amount>, amount: impl FnOnce(Amount) -> Amount) -> Self {
        METER.with(|meter| {
            let (outer_limit, work, bytes) = (meter.limit.get(), meter.work(), meter.bytes());
            let amount = amount(outer_limit.less(Amount { work, bytes }));
            meter.set_limit(Amount {
                work: work.saturating_add(amount.work),
                bytes: bytes.saturating_add(amount.bytes),
            });
            Self { outer_limit, refund_to, allocated: meter.allocated.get() }
        })
    }

    pub(super) fn run<T>(self, work: impl FnOnce() -> T) -> Result<T, Exhausted> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            let exhausted = payload.downcast::<Exhausted>().unwrap_or_else(|other| resume_unwind(other));
            // What is left must not depend on the size of the charge that failed, since a cache can change that size.
            METER.with(|meter| {
                meter.set_work(meter.limit.get().work, 0);
                meter.retained.set(meter.limit.get().bytes.saturating_sub(self.allocated));
            });
            *exhausted
        })
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        METER.with(|meter| {
            let mut limit = self.outer_limit;
            if let Some(start) = self.refund_to {
                let taken = used().less(start);
                limit.work = limit.work.saturating_add(taken.work);
                if meter.shared.get() != Amount::UNLIMITED {
                    meter.shared.set(meter.shared.get().less(taken));
                }
                meter.retained.set(start.bytes);
            }
            meter.allocated.set(self.allocated);
            meter.set_limit(limit);
        });
    }
}

/// Interrupts work from outside. Unlike an exhausted budget, that leaves no result at all, so it cannot change a verdict.
#[derive(Default)]
pub struct Supervision {
    /// Counts the work on every budget and on none, but for what runs `apart`.
    pub most_work: Option<u64>,
    /// Set by another thread when nobody waits for the result any more.
    pub is_abandoned: Option<Arc<AtomicBool>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupted {
    PastMostWork,
    Abandoned,
}

impl Supervision {
    pub fn run<T>(self, work: impl FnOnce() -> T) -> Result<T, Interrupted> {
        let _supervised = Supervised::new(self);
        catch_unwind(AssertUnwindSafe(work))
            .map_err(|payload| *payload.downcast().unwrap_or_else(|other| resume_unwind(other)))
    }

    fn check(&self, work: u64) {
        if self.is_abandoned.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            resume_unwind(Box::new(Interrupted::Abandoned));
        }
        if self.most_work.is_some_and(|most| work > most) {
            resume_unwind(Box::new(Interrupted::PastMostWork));
        }
    }

    fn allowing_more(self, work: u64) -> Self {
        Self { most_work: self.most_work.map(|most| most.saturating_add(work)), ..self }
    }
}

/// Replaces the thread's supervision until this is dropped. The outer one does not count the work done meanwhile.
pub(super) struct Supervised {
    outer: Supervision,
    start: u64,
}

impl Supervised {
    pub(super) fn new(supervision: Supervision) -> Self {
        let start = used().work;
        Self { outer: SUPERVISION.replace(supervision.allowing_more(start)), start }
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        SUPERVISION.set(std::mem::take(&mut self.outer).allowing_more(used().work - self.start));
    }
}
