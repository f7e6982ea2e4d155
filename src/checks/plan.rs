//! Which visits can reach each kind of object. It is worked out once, so that a request meets no others.

use std::sync::LazyLock;

use super::{Check, Part, Visit};
use crate::model::Kind;

pub(super) struct Step {
    pub(super) check: &'static Check,
    pub(super) visit: Visit,
    /// The part that it needs.
    pub(super) part: Option<Part>,
    /// Stands for that part in a set of them. 0 if there is none.
    pub(super) bit: u64,
}

/// In the order of the checks, without those that need an allow-list.
pub(super) fn steps_for(kind: Kind) -> &'static [Step] {
    static PLANS: LazyLock<[Vec<Step>; Kind::COUNT]> = LazyLock::new(|| std::array::from_fn(plan));
    PLANS.get(kind as usize).map_or(&[], Vec::as_slice)
}

fn plan(kind: usize) -> Vec<Step> {
    let is_among = |kinds: &[Kind]| kinds.iter().any(|&listed| listed as usize == kind);
    let (mut steps, mut parts) = (Vec::new(), Vec::new());
    for check in super::all().filter(|check| !check.is_guardrail()) {
        for &visit in check.visits {
            let (visit, part) = match visit {
                Visit::AnyObject(_) => (visit, None),
                Visit::Object(kinds, _) | Visit::Annotation(kinds, _) if is_among(kinds) => (visit, None),
                Visit::Updater(..) if is_among(&[Kind::ImageUpdater]) => (visit, None),
                _ if !is_among(&[Kind::Application, Kind::ApplicationSet]) => continue,
                // A mutation may have removed the part from the copy.
                Visit::With(part, &inner) if !check.reads_spelling() => (inner, Some(part)),
                Visit::Annotation(..) => (visit, Some(Part::Identity)),
                Visit::Updater(setting, _) => (visit, Some(setting.map_or(Part::Updater, Part::UpdaterSetting))),
                Visit::Application(_) | Visit::Source(_) | Visit::With(..) => (visit, None),
                Visit::Object(..) | Visit::Tree(_) | Visit::GuardObject(..) | Visit::GuardApplication(_) => continue,
            };
            parts.extend(part.filter(|part| !parts.contains(part)));
            let bit = parts.iter().position(|&known| Some(known) == part).map_or(0, |position| 1 << position);
            steps.push(Step { check, visit, part, bit });
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_has_a_bit_of_its_own() {
        let steps = steps_for(Kind::Application);
        for (one, other) in steps.iter().flat_map(|one| steps.iter().map(move |other| (one, other))) {
            assert_eq!(one.bit == other.bit, one.part == other.part, "{} {}", one.check.name, other.check.name);
        }
    }
}
