//! Text for pdflatex.

use std::fmt::Write;

use super::plain;

/// A word longer than this gets places to break, or it would run out of its column.
const LONGEST_UNBROKEN: usize = 14;

/// For pdflatex with T1 encoding. A character that its fonts lack is written as `[U+4E2D]`.
pub fn latex(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (index, word) in plain(text).split(' ').enumerate() {
        if index > 0 {
            escaped.push(' ');
        }
        push_word(&mut escaped, word);
    }
    escaped
}

fn push_word(escaped: &mut String, word: &str) {
    let is_long = word.chars().count() > LONGEST_UNBROKEN;
    // A compiler's flag must not break after its dash.
    let rest = if is_long { word.trim_start_matches('-') } else { word };
    escaped.push_str(&r"\mbox{-}".repeat(word.len() - rest.len()));
    let mut letters = rest.chars().peekable();
    let mut unbroken = 0;
    while let Some(letter) = letters.next() {
        match letters.peek().copied().and_then(accent_of) {
            Some(accent) if letter.is_ascii_alphabetic() => {
                letters.next();
                let _ = write!(escaped, "\\{accent}{{{letter}}}");
            }
            _ => push_letter(escaped, letter),
        }
        // `--` and `,,` are ligatures.
        if matches!(letter, '-' | ',') && letters.peek() == Some(&letter) {
            escaped.push_str("{}");
        }
        unbroken += 1;
        let is_joint = matches!(letter, '/' | '_' | ':' | '=' | '<' | '-');
        if is_long && letters.peek().is_some() && (is_joint || unbroken >= LONGEST_UNBROKEN) {
            escaped.push_str(if is_joint { r"\allowbreak{}" } else { r"\penalty500{}" });
            unbroken = 0;
        }
    }
}

/// The command for a combining accent, which is how macOS spells accented file names.
fn accent_of(mark: char) -> Option<char> {
    let marks =
        "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}";
    marks.chars().zip("`'^~=u.\"rHvc".chars()).find(|(known, _)| *known == mark).map(|pair| pair.1)
}

const GREEK: [&str; 25] = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "mathit{o}",
    "pi",
    "rho",
    "varsigma",
    "sigma",
    "tau",
    "upsilon",
    "phi",
    "chi",
    "psi",
    "omega",
];

fn push_letter(escaped: &mut String, letter: char) {
    let _ = match (letter, command_for(letter)) {
        (_, Some(command)) => escaped.write_str(command),
        ('#' | '$' | '%' | '&' | '_' | '{' | '}', _) => write!(escaped, "\\{letter}"),
        // After `\\` or `\item`, these two would be read as an option.
        ('[' | ']' | '*', _) => write!(escaped, "{{{letter}}}"),
        ('α'..='ω', _) => {
            write!(escaped, r"\ensuremath{{\{}}}", GREEK[letter as usize - 'α' as usize])
        }
        (' '..='ž' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' | '€' | '™' | '•' | 'Ș'..='ț', _)
            if !"ĦħĸĿŀŉŦŧ".contains(letter) =>
        {
            escaped.write_char(letter)
        }
        _ => write!(escaped, "{{[}}U+{:04X}{{]}}", u32::from(letter)),
    };
}

fn command_for(letter: char) -> Option<&'static str> {
    Some(match letter {
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        '"' => r"\textquotedbl{}",
        '`' => r"\textasciigrave{}",
        '\u{a0}' => "~",
        'µ' => r"\textmu{}",
        '×' => r"\ensuremath{\times}",
        '−' => r"\ensuremath{-}",
        '≤' => r"\ensuremath{\leq}",
        '≥' => r"\ensuremath{\geq}",
        '≠' => r"\ensuremath{\neq}",
        '≈' => r"\ensuremath{\approx}",
        '∞' => r"\ensuremath{\infty}",
        '→' => r"\ensuremath{\rightarrow}",
        'Δ' => r"\ensuremath{\Delta}",
        'Σ' => r"\ensuremath{\Sigma}",
        'Φ' => r"\ensuremath{\Phi}",
        'Ω' => r"\ensuremath{\Omega}",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::latex;

    #[test]
    fn what_tex_would_obey_or_lacks_is_spelt_out() {
        let cases = [
            ("50% a_b & #1 {x}", r"50\% a\_b \& \#1 \{x\}"),
            ("[1] *", "{[}1{]} {*}"),
            (r"\x ~^$", r"\textbackslash{}x \textasciitilde{}\textasciicircum{}\$"),
            ("--flag", "-{}-flag"),
            ("-ffp-model=precise", r"\mbox{-}ffp-\allowbreak{}model=\allowbreak{}precise"),
            ("é e\u{301} λ 行", r"é \'{e} \ensuremath{\lambda} {[}U+884C{]}"),
        ];
        for (text, expected) in cases {
            assert_eq!(latex(text), expected);
        }
    }
}
