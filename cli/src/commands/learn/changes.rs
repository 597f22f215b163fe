//! What `--refine` changed in a grammar, as a short diff.

/// The lines that differ in more than their alignment, each after a newline and a `-` or `+`.
pub fn changes(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| -> Vec<String> {
        let unaligned = |line: &str| match line.split_once(" = ") {
            Some((head, body)) => format!("{} = {body}", head.trim()),
            None => line.trim().to_owned(),
        };
        text.lines().map(unaligned).collect()
    });
    let steps = similar::capture_diff_slices(similar::Algorithm::Myers, &before, &after);
    let lines = steps.iter().flat_map(|step| step.iter_changes(&before, &after));
    let changed = lines.filter(|line| line.tag() != similar::ChangeTag::Equal);
    changed.map(|line| format!("\n{} {}", line.tag(), line.value_ref())).collect()
}
