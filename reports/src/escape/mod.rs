//! Users' text stays text, in every format.

mod latex;

pub use latex::latex;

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

#[cfg(test)]
mod tests {
    use super::markdown;

    #[test]
    fn markdown_escapes_markup_and_leaves_plain_names_alone() {
        let cases = [
            ("cuda_syncthreads n=8 1.5 -O3", "cuda_syncthreads n=8 1.5 -O3"),
            ("a|b <i> *c* _d_", r"a\|b \<i\> \*c\* \_d\_"),
            ("[x](http://y)", r"\[x\](http\://y)"),
            ("    1. one\n# two", r"1\. one \# two"),
            ("- item", r"\- item"),
        ];
        for (text, expected) in cases {
            assert_eq!(markdown(text), expected);
        }
    }
}
