//! Reading an Application's strings.

use crate::checks::AppInput;
use crate::document::Node;

/// The string at `key` with its node, unless it is empty.
#[inline(always)]
pub fn text_at<'a>(map: impl Into<Option<Node<'a>>>, key: &str) -> Option<(Node<'a>, &'a str)> {
    let node = map.into()?.get(key)?;
    Some((node, node.as_str().filter(|text| !text.is_empty())?))
}

/// As `is_pending`, for a field in which Argo CD does not expand `$ARGOCD_APP_…`. No other tool fills those in.
pub fn is_pending_without_build_variables(input: &AppInput<'_>, text: &str) -> bool {
    input.is_pending(text) && input.is_pending(&text.replace("$ARGOCD_APP_", "").replace("${ARGOCD_APP_", ""))
}
