//! The flags with which `check` repairs files.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};

use super::output::print;
use crate::report::{counted, harmless, without_passwords};
use crate::workspace::fix::{self, FixOptions, Fixed};
use crate::workspace::{ManifestFile, Session};

#[derive(clap::Args)]
#[command(next_help_heading = "Fixes")]
pub struct FixArgs {
    /// Make the safe fixes in the files, and report what is left
    #[arg(long)]
    fix: bool,
    /// Print the fixes as a patch in the place of the report, and change no file
    #[arg(long)]
    pub diff: bool,
    /// With --fix or --diff: also guesses, and fixes that switch on pruning or deletion
    #[arg(long)]
    unsafe_fixes: bool,
    /// Write the policies' mutations into the files
    #[arg(long)]
    apply_mutations: bool,
}

impl FixArgs {
    /// Fixes the files in memory. None unless a flag asks for it.
    pub fn plan(&self, session: &Session<'_>, manifests: &[ManifestFile]) -> anyhow::Result<Option<Fixed>> {
        let safe_fixes = self.fix || self.diff && (self.unsafe_fixes || !self.apply_mutations);
        ensure!(safe_fixes || !self.unsafe_fixes, "--unsafe-fixes needs --fix or --diff");
        if !safe_fixes && !self.apply_mutations {
            return Ok(None);
        }
        let reads_stdin = manifests.iter().any(|manifest| manifest.path == Path::new("-"));
        ensure!(self.diff || !reads_stdin, "standard input cannot be fixed in place; use --diff");
        let options = FixOptions { safe_fixes, unsafe_fixes: self.unsafe_fixes, mutations: self.apply_mutations };
        Ok(Some(Fixed::new(session, manifests, options)))
    }
}

/// Saves the files that changed. If one cannot be written, the others still are.
pub fn save(before: &[ManifestFile], fixed: &Fixed) -> anyhow::Result<()> {
    let results = changed(before, fixed).map(|(old, new)| (old.path.as_path(), fix::save(old, new)));
    let (unsaved, errors): (Vec<_>, Vec<_>) =
        results.filter_map(|(path, saved)| Some((path, format!("{:#}", saved.err()?)))).unzip();
    tell(fixed, "fixed", &unsaved);
    if !errors.is_empty() {
        bail!("{}", errors.join("\n"));
    }
    Ok(())
}

/// Prints the patch. The run fails if there is one.
pub fn print_diff(before: &[ManifestFile], fixed: &Fixed) -> anyhow::Result<ExitCode> {
    // Two links to one file give the same patch.
    let mut seen = std::collections::BTreeSet::new();
    let patches = changed(before, fixed).map(|(old, new)| fix::diff(old, new));
    let mut patch: String = patches.filter(|patch| seen.insert(patch.clone())).collect();
    if std::io::stdout().is_terminal() {
        patch = patch.lines().map(|line| format!("{}\n", harmless(line))).collect();
    }
    print(&patch)?;
    tell(fixed, "would fix", &[]);
    Ok(if patch.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(super::FAILED) })
}

fn changed<'m>(
    before: &'m [ManifestFile],
    fixed: &'m Fixed,
) -> impl Iterator<Item = (&'m ManifestFile, &'m ManifestFile)> {
    before.iter().zip(&fixed.manifests).filter(|(old, new)| old.source.text != new.source.text)
}

/// Lists every fix on standard error, which leaves standard output to the report.
fn tell(fixed: &Fixed, verb: &str, unsaved: &[&Path]) {
    let unsaved: std::collections::BTreeSet<_> = unsaved.iter().collect();
    let (mut lines, mut count) = (String::new(), 0);
    for (manifest, object, attempt) in fixed.attempts().filter(|(file, ..)| !unsaved.contains(&file.path.as_path())) {
        let fix = format!("{}: {object}: {}: {}", manifest.source.path, attempt.rule, attempt.description);
        let line = match &attempt.refusal {
            Some(reason) => format!("cannot fix {fix}: {reason}"),
            None => format!("{verb} {fix}"),
        };
        count += usize::from(attempt.refusal.is_none());
        lines.extend([&harmless(&without_passwords(&line)), "\n"]);
    }
    // A closed pipe is no reason to fail: the files are already saved.
    writeln!(std::io::stderr(), "{lines}{verb} {}", counted(count, "place")).ok();
}
