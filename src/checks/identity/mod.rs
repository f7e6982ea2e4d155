//! What the areas `irsa`, `pod-identity`, `gke` and `azure` share. It has no rule of its own.

mod accounts;
mod annotation;
mod association;
mod invalid_value;
mod misplaced;
mod provider;
#[cfg(test)]
mod tests;
mod unknown_key;

pub use accounts::{account_name, accounts_named, accounts_of};
pub use annotation::{
    ACCOUNTS, ACCOUNTS_AND_WORKLOADS, ANNOTATED_KINDS, WORKLOADS, at_value, effective_key, is_pending, rewrite,
};
pub(super) use association::each_association;
pub use invalid_value::invalid_value;
pub use misplaced::misplaced;
pub use provider::{Problem, Provider};
pub use unknown_key::unknown_key;
