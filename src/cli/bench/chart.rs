//! The ratios of a benchmark as an SVG bar chart. All of its text is the workloads' own.

use super::Comparison;

const WIDTH: f64 = 720.0;
const LABELS: f64 = 270.0;
const LONGEST_BAR: f64 = 390.0;
const ROW: f64 = 22.0;
const TOP: f64 = 40.0;
const COLOURS: [&str; 2] = ["#2f6fba", "#d9822b"];

pub(super) fn draw(groups: &[(&str, &[Comparison])]) -> String {
    let highest = groups.iter().flat_map(|(_, rows)| *rows).map(|row| row.ratio).fold(1.0, f64::max);
    let unit = LONGEST_BAR / highest;
    let (mut shapes, mut y) = (Vec::new(), TOP);
    for ((title, rows), colour) in groups.iter().zip(COLOURS.iter().cycle()) {
        y += ROW * 1.2;
        shapes.push(format!(r#"<text x="16" y="{y:.0}" font-weight="bold">{title}</text>"#));
        for Comparison { name, ratio, .. } in *rows {
            y += ROW;
            let (top, length) = (y - 13.0, ratio * unit);
            shapes.push(format!(r#"<text x="{}" y="{y:.0}" text-anchor="end">{name}</text>"#, LABELS - 10.0));
            shapes.push(format!(
                r#"<rect x="{LABELS}" y="{top:.0}" width="{length:.1}" height="16" fill="{colour}"/>"#
            ));
            shapes.push(format!(
                r#"<text x="{:.1}" y="{y:.0}">{ratio:.1}x</text>"#,
                LABELS + length.max(unit) + 6.0
            ));
        }
    }
    let (parity, height) = (LABELS + unit, y + 2.0 * ROW);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0}" width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="white"/>
<text x="16" y="28" font-size="16" font-weight="bold">How many times faster the JIT is than the interpreter</text>
{}
<line x1="{parity:.1}" x2="{parity:.1}" y1="{:.0}" y2="{:.0}" stroke="#222" stroke-dasharray="3 3"/>
<text x="{parity:.1}" y="{:.0}" text-anchor="middle">interpreter</text>
</svg>
"##,
        shapes.join("\n"),
        TOP + 1.4 * ROW,
        y + 10.0,
        y + 26.0,
    )
}
