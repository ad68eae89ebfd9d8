//! Users' text stays text, in every format.

use std::fmt::Write;

/// Line ends and tabs become spaces. Characters that would steer a terminal, reverse the text
/// around them or be illegal in XML become U+FFFD.
pub fn plain(text: &str) -> String {
    text.chars().map(visible).collect()
}

fn visible(letter: char) -> char {
    match letter {
        '\n' | '\r' | '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if letter.is_control() => '\u{fffd}',
        _ => letter,
    }
}

/// For the content and the quoted attributes of HTML, SVG and other XML.
pub fn html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            _ => escaped.push(visible(letter)),
        }
    }
    escaped
}

/// For GitHub's Markdown, in paragraphs and in table cells.
pub fn markdown(text: &str) -> String {
    let letters: Vec<char> = text.trim_start().chars().map(visible).collect();
    let mut escaped = String::with_capacity(text.len());
    for (index, &letter) in letters.iter().enumerate() {
        let (before, after) = (&letters[..index], &letters[index + 1..]);
        let in_word = |side: Option<&char>| side.is_some_and(|letter| letter.is_alphanumeric());
        let ends_word = after.first().is_none_or(|next| *next == ' ');
        let is_markup = match letter {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' | '#' => true,
            '_' => !(in_word(before.last()) && in_word(after.first())),
            '-' | '=' => before.is_empty(),
            '+' => before.is_empty() && ends_word,
            '.' if before.ends_with(&['w'; 3]) => true,
            '.' | ')' => ends_word && index <= 9 && before.iter().all(char::is_ascii_digit),
            ':' => after.starts_with(&['/'; 2]),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// A spreadsheet runs a field that starts like a formula, unless an apostrophe comes first.
pub fn spreadsheet(text: &str) -> String {
    let text = plain(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// A word longer than this gets places to break, or it would run out of its column.
const LONGEST_UNBROKEN: usize = 14;

/// For pdflatex with T1 encoding. A character that its fonts lack is written as `[U+4E2D]`.
pub fn latex(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (index, word) in plain(text).split(' ').enumerate() {
        if index > 0 {
            escaped.push(' ');
        }
        push_latex_word(&mut escaped, word);
    }
    escaped
}

fn push_latex_word(escaped: &mut String, word: &str) {
    let is_long = word.chars().count() > LONGEST_UNBROKEN;
    let mut letters = word.chars().peekable();
    let mut unbroken = 0;
    while let Some(letter) = letters.next() {
        match letters.peek().copied().and_then(latex_accent) {
            Some(accent) if letter.is_ascii_alphabetic() => {
                letters.next();
                let _ = write!(escaped, "\\{accent}{{{letter}}}");
            }
            _ => push_latex_letter(escaped, letter),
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
fn latex_accent(mark: char) -> Option<char> {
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

fn push_latex_letter(escaped: &mut String, letter: char) {
    let _ = match (letter, latex_command(letter)) {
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

fn latex_command(letter: char) -> Option<&'static str> {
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
