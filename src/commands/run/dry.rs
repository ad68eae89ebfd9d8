//! What `--dry-run` prints.

use indicatif::HumanBytes;
use suite::Plan;

pub fn describe(plan: &Plan) -> String {
    let listed = plan.cases.iter().map(|planned| (planned, planned.case.name.clone()));
    let searched = plan.spaces.iter().map(|space| {
        (
            space.example(),
            format!(
                "{}: a search that measures up to {} of {} points",
                space.name(),
                space.screened(),
                space.size()
            ),
        )
    });
    let rows: Vec<_> = listed.chain(searched).collect();
    let most = HumanBytes(rows.iter().map(|(planned, _)| planned.memory_bytes).max().unwrap_or(0));
    let mut text = format!("{:>11}  rounds  case\n", "memory");
    for (planned, name) in rows {
        let memory = HumanBytes(planned.memory_bytes).to_string();
        text += &format!("{memory:>11}  {:>6}  {name}\n", planned.case.planned_rounds);
    }
    let (cases, ruled_out) = (plan.case_count(), plan.ruled_out);
    text + &format!(
        "\n{cases} cases; {ruled_out} combinations are ruled out. The largest needs {most} of memory.\n"
    )
}
