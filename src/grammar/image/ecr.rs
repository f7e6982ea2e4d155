//! The hosts of Amazon's private registries.

use crate::grammar::{arn, cut};

const DOMAINS: [&str; 9] = [
    "amazonaws.com",
    "amazonaws.com.cn",
    "amazonaws.eu",
    "c2s.ic.gov",
    "sc2s.sgov.gov",
    "cloud.adc-e.uk",
    "csp.hci.ic.gov",
    "on.aws",
    "on.amazonwebservices.com.cn",
];

/// What stands for the account in an ECR host, well formed or not. None for any other host.
pub fn account(host: &str) -> Option<&str> {
    let (account, rest) = cut(host, b'.')?;
    let rest = rest.strip_prefix("dkr")?.strip_prefix(['.', '-'])?.strip_prefix("ecr")?;
    let (_region, domain) = cut(rest.strip_prefix("-fips").unwrap_or(rest).strip_prefix('.')?, b'.')?;
    DOMAINS.contains(&domain).then_some(account)
}

/// Whether this is a private ECR registry, which needs a token for every request.
pub fn is_private(host: &str) -> bool {
    account(host).is_some_and(arn::is_account)
}
