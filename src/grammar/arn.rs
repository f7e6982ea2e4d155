//! Amazon Resource Names, and what makes one the name of an IAM role.

/// The partitions that AWS has announced. The list grows.
pub const PARTITIONS: [&str; 8] =
    ["aws", "aws-cn", "aws-us-gov", "aws-eusc", "aws-iso", "aws-iso-b", "aws-iso-e", "aws-iso-f"];

const ACCOUNT_DIGITS: usize = 12;
const LONGEST_NAME: usize = 64;
const LONGEST_PATH: usize = 512;

/// The parts of any ARN, unchecked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arn<'t> {
    pub partition: &'t str,
    pub service: &'t str,
    pub region: &'t str,
    pub account: &'t str,
    pub resource: &'t str,
}

impl<'t> Arn<'t> {
    /// Splits at the first five colons only, since a resource may hold more.
    pub fn split(text: &'t str) -> Option<Self> {
        let mut parts = text.strip_prefix("arn:")?.splitn(5, ':');
        Some(Self {
            partition: parts.next()?,
            service: parts.next()?,
            region: parts.next()?,
            account: parts.next()?,
            resource: parts.next()?,
        })
    }
}

/// A well-formed ARN of a role in AWS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoleArn<'t> {
    pub partition: &'t str,
    pub account: &'t str,
    /// Starts and ends with `/`.
    pub path: &'t str,
    pub name: &'t str,
}

/// The part of a role's ARN that is wrong. It completes a message that starts with the text: "`x` has no account".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArnError<'t> {
    #[error("has white space or an invisible character in it")]
    Blank,
    #[error("is a name, not an ARN")]
    BareName,
    #[error("does not start with `arn:`")]
    Prefix,
    #[error("holds more than one ARN")]
    Several,
    #[error("has too few colons")]
    MissingColon,
    #[error("has too many colons")]
    ExtraColon,
    #[error("has `{0}` for its partition")]
    Partition(&'t str),
    #[error("names a session of a role, not the role")]
    Session,
    #[error("has `{0}` for its service, not `iam`")]
    Service(&'t str),
    #[error("has the region `{0}`, but IAM has no regions")]
    Region(&'t str),
    #[error("has no account")]
    NoAccount,
    #[error("has an account of {0} digits, not {ACCOUNT_DIGITS}")]
    AccountLength(usize),
    #[error("has `{0}` for its account, not {ACCOUNT_DIGITS} digits")]
    Account(&'t str),
    #[error("names {0}, not a role")]
    NotARole(&'static str),
    #[error("lacks `role/` before the role's name")]
    Resource,
    #[error("has no name after `role/`")]
    NoName,
    #[error("has a role name of {0} characters, over the limit of {LONGEST_NAME}")]
    NameLength(usize),
    #[error("has `{0}` in the role's name, which takes only letters, digits and `_+=,.@-`")]
    NameCharacter(char),
    #[error("has a path that is not up to {LONGEST_PATH} visible ASCII characters between two `/`")]
    Path,
}

impl<'t> RoleArn<'t> {
    /// Accepts any partition that the pod identity webhook does, known or not.
    pub fn parse(text: &'t str) -> Result<Self, ArnError<'t>> {
        if !super::all_bytes(text, |byte| byte.is_ascii_graphic()) && text.contains(is_blank) {
            return Err(if is_several(text) { ArnError::Several } else { ArnError::Blank });
        }
        if !text.starts_with("arn:") {
            let is_name = text.chars().all(|character| character == '/' || is_name_character(character));
            return Err(if is_name { ArnError::BareName } else { ArnError::Prefix });
        }
        let arn = Arn::split(text).ok_or(ArnError::MissingColon)?;
        let resource = role_resource(&arn)?;
        if resource.contains(':') && is_several(text) {
            return Err(ArnError::Several);
        }
        let (path, name) =
            resource.rfind('/').and_then(|at| resource.split_at_checked(at + 1)).ok_or(ArnError::NoName)?;
        if let Some(character) = name.chars().find(|&character| !is_name_character(character)) {
            return Err(ArnError::NameCharacter(character));
        }
        match name.len() {
            0 => return Err(ArnError::NoName),
            1..=LONGEST_NAME => {}
            length => return Err(ArnError::NameLength(length)),
        }
        if path == "//" || path.len() > LONGEST_PATH || !path.is_ascii() {
            return Err(ArnError::Path);
        }
        match arn.account {
            "" => Err(ArnError::NoAccount),
            account if !account.bytes().all(|byte| byte.is_ascii_digit()) => Err(ArnError::Account(account)),
            account if account.len() != ACCOUNT_DIGITS => Err(ArnError::AccountLength(account.len())),
            account => Ok(Self { partition: arn.partition, account, path, name }),
        }
    }
}

/// The partition of a region such as `us-gov-west-1`.
pub fn partition_of(region: &str) -> &'static str {
    const PREFIXES: [(&str, &str); 7] = [
        ("cn-", "aws-cn"),
        ("us-gov-", "aws-us-gov"),
        ("eusc-", "aws-eusc"),
        ("us-iso-", "aws-iso"),
        ("us-isob-", "aws-iso-b"),
        ("eu-isoe-", "aws-iso-e"),
        ("us-isof-", "aws-iso-f"),
    ];
    PREFIXES.iter().find(|(prefix, _)| region.starts_with(prefix)).map_or("aws", |(_, partition)| partition)
}

/// The cluster's name, if this is the ARN of an EKS cluster.
pub fn eks_cluster(text: &str) -> Option<&str> {
    let arn =
        Arn::split(text).filter(|arn| arn.service == "eks" && !arn.region.is_empty() && is_account(arn.account))?;
    arn.resource.strip_prefix("cluster/").filter(|name| !name.is_empty() && !name.contains('/'))
}

pub fn is_account(text: &str) -> bool {
    text.len() == ACCOUNT_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// White space, control characters, and the invisible ones that come along from a web page.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || character.is_control() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}')
}

/// What follows `role`, once the parts before it are those of an IAM role.
fn role_resource<'t>(arn: &Arn<'t>) -> Result<&'t str, ArnError<'t>> {
    let is_partition_byte = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let (kind, _) = arn.resource.split_once('/').unwrap_or((arn.resource, ""));
    if kind.ends_with(":role") {
        return Err(ArnError::ExtraColon);
    }
    if !arn.partition.starts_with("aws") || !arn.partition.bytes().all(is_partition_byte) {
        return Err(ArnError::Partition(arn.partition));
    }
    if kind == "assumed-role" {
        return Err(ArnError::Session);
    }
    if arn.service != "iam" {
        return Err(ArnError::Service(arn.service));
    }
    if !arn.region.is_empty() {
        return Err(ArnError::Region(arn.region));
    }
    Err(ArnError::NotARole(match kind {
        "role" => return Ok(arn.resource.strip_prefix(kind).unwrap_or_default()),
        "policy" => "a policy",
        "user" => "a user",
        "group" => "a group",
        "root" => "a whole account",
        "instance-profile" => "an instance profile",
        "oidc-provider" => "an OIDC provider",
        _ => return Err(ArnError::Resource),
    }))
}

fn is_several(text: &str) -> bool {
    text.matches("arn:aws").nth(1).is_some()
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '+' | '=' | ',' | '.' | '@' | '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_is_read_in_every_partition() {
        for partition in PARTITIONS {
            let text = format!("arn:{partition}:iam::011122223333:role/a:b/*/My_role+=,.@-1");
            let role = RoleArn { partition, account: "011122223333", path: "/a:b/*/", name: "My_role+=,.@-1" };
            assert_eq!(RoleArn::parse(&text), Ok(role));
        }
    }

    #[test]
    fn the_limits_are_on_the_name_and_the_path_apart() {
        let arn = |path: usize, name: usize| {
            format!("arn:aws:iam::111122223333:role/{}/{}", "p".repeat(path - 2), "n".repeat(name))
        };
        assert!(RoleArn::parse(&arn(512, 64)).is_ok());
        assert_eq!(RoleArn::parse(&arn(512, 65)), Err(ArnError::NameLength(65)));
        assert_eq!(RoleArn::parse(&arn(513, 64)), Err(ArnError::Path));
    }

    #[test]
    fn the_wrong_part_is_named() {
        let errors = [
            ("arn:aws:iam::111122223333:role/a\n", ArnError::Blank),
            ("\u{200b}arn:aws:iam::111122223333:role/a", ArnError::Blank),
            ("team/my-role", ArnError::BareName),
            ("aws:iam::111122223333:role/a", ArnError::Prefix),
            ("arn:aws:iam::111122223333:role/a,arn:aws:iam::111122223333:role/b", ArnError::Several),
            ("arn:aws:iam:111122223333:role/a", ArnError::MissingColon),
            ("arn:aws:iam::::1234567890:role/a", ArnError::ExtraColon),
            ("arn:aws:iam::111122223333::role/a", ArnError::ExtraColon),
            ("arn:AWS:iam::111122223333:role/a", ArnError::Partition("AWS")),
            ("arn:aws:sts::111122223333:assumed-role/a/b", ArnError::Session),
            ("arn:aws:eks:eu-west-1:111122223333:cluster/a", ArnError::Service("eks")),
            ("arn:aws:iam:us-east-1:111122223333:role/a", ArnError::Region("us-east-1")),
            ("arn:aws:iam:::role/a", ArnError::NoAccount),
            ("arn:aws:iam::123456789:role/a", ArnError::AccountLength(9)),
            ("arn:aws:iam::1111-2222-3333:role/a", ArnError::Account("1111-2222-3333")),
            ("arn:aws:iam::aws:policy/a", ArnError::NotARole("a policy")),
            ("arn:aws:iam::111122223333:root", ArnError::NotARole("a whole account")),
            ("arn:aws:iam::111122223333:a", ArnError::Resource),
            ("arn:aws:iam::111122223333:role:a", ArnError::Resource),
            ("arn:aws:iam::111122223333:role", ArnError::NoName),
            ("arn:aws:iam::111122223333:role/a/", ArnError::NoName),
            ("arn:aws:iam::111122223333:role/a*", ArnError::NameCharacter('*')),
            ("arn:aws:iam::111122223333:role//a", ArnError::Path),
        ];
        for (text, error) in errors {
            assert_eq!(RoleArn::parse(text), Err(error), "{text}");
        }
    }
}
