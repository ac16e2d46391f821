//! What git and diff print: lists of paths, and unified diffs.

use faultrank_history::Diff;

use crate::text::lines;

/// The paths in a list, one to a line or each ended by NUL, as `git diff --name-only` writes it.
pub(super) fn paths(text: &str) -> Vec<String> {
    lines(text).map(path).collect()
}

/// Whether a text is a unified diff rather than a list of paths.
pub(super) fn is_diff(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("diff --git ") || line.starts_with("@@ -"))
}

/// Adds the words of a diff's hunks, with their context, to `diff`. Returns its files.
pub(super) fn read_diff(text: &str, diff: &mut Diff) -> Vec<String> {
    let mut files = Vec::new();
    // Only these counts tell a removed `-- comment` from the name of the next file.
    let (mut old_left, mut new_left) = (0_usize, 0_usize);
    for line in text.lines() {
        let is_content = line.is_empty() || line.starts_with([' ', '+', '-']);
        if (old_left > 0 || new_left > 0) && is_content {
            old_left = old_left.saturating_sub(usize::from(!line.starts_with('+')));
            new_left = new_left.saturating_sub(usize::from(!line.starts_with('-')));
            diff.add(line);
        } else if let Some(header) = line.strip_prefix("@@ -") {
            let (ranges, function) = header.split_once(" @@").unwrap_or((header, ""));
            let (old, new) = ranges.split_once(" +").unwrap_or((ranges, ""));
            old_left = line_count(old);
            new_left = line_count(new);
            diff.add(function);
        } else {
            files.extend(file_in_header(line));
        }
    }
    files
}

/// The number of lines in a range such as `12,3`.
fn line_count(range: &str) -> usize {
    range.split_once(',').map_or(1, |(_, count)| count.parse().unwrap_or(0))
}

fn file_in_header(line: &str) -> Option<String> {
    let after = |starts: [&str; 2]| starts.into_iter().find_map(|start| line.strip_prefix(start));
    if let Some(name) = after(["rename from ", "rename to "]) {
        return Some(path(name));
    }
    let name = match line.strip_prefix("diff --git ") {
        // A binary or empty file has no other header. Its two names are equally long.
        Some(both) => {
            let (old, new) = both.split_at_checked(both.len() / 2)?;
            (old.get(2..)? == new.get(3..)?).then_some(old)?
        }
        None => after(["--- ", "+++ "])?.split('\t').next()?,
    };
    let name = path(name);
    let bare = name.strip_prefix("a/").or_else(|| name.strip_prefix("b/")).unwrap_or(&name);
    (name != "/dev/null").then(|| bare.to_owned())
}

fn path(text: &str) -> String {
    unquoted(text).unwrap_or_else(|| text.to_owned())
}

/// The path in a line such as `"caf\303\251.rs"`, which is how git writes unusual characters.
fn unquoted(line: &str) -> Option<String> {
    let mut quoted = line.strip_prefix('"')?.strip_suffix('"')?.bytes();
    let mut path = Vec::new();
    while let Some(byte) = quoted.next() {
        if byte != b'\\' {
            path.push(byte);
            continue;
        }
        path.push(match quoted.next()? {
            b't' => b'\t',
            b'n' => b'\n',
            b'r' => b'\r',
            literal @ (b'"' | b'\\') => literal,
            first => {
                let octal = [first, quoted.next()?, quoted.next()?];
                u8::from_str_radix(str::from_utf8(&octal).ok()?, 8).ok()?
            }
        });
    }
    Some(String::from_utf8_lossy(&path).into_owned())
}
