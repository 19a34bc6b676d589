//! A comment as structure, spelled in each tracker's markup so that commit text stays text.

use serde_json::{Value, json};

use crate::model::inert::{code_span, destination, is_control, without_mentions};
use crate::model::wording::one_line;

/// The characters of one quotation, past which it is cut.
const QUOTE_LIMIT: usize = 300;

#[derive(Clone, Debug)]
pub enum Inline {
    /// Our own words.
    Text(String),
    /// Words from the repository, made by [`Inline::quote`].
    Quote(String),
    Link {
        text: String,
        url: url::Url,
    },
}

impl Inline {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// Puts untrusted text on one line, where it mentions nobody.
    pub fn quote(text: &str) -> Self {
        let quote = without_mentions(&one_line(&text.replace(is_control, " "), QUOTE_LIMIT));
        Self::Quote(if quote.is_empty() { "…".to_owned() } else { quote })
    }
}

/// A comment: a sentence, a list, and a last line by which a later run knows it.
#[derive(Clone, Debug)]
pub struct Document {
    pub lead: Vec<Inline>,
    pub list: Vec<Vec<Inline>>,
    pub marker: String,
}

impl Document {
    /// Markdown for a forge, with the marker hidden.
    pub fn markdown(&self) -> String {
        let link = |text: &str, url: &url::Url| format!("[{text}]({})", destination(url.as_str()));
        self.render("- ", code_span, link, &format!("<!-- {} -->", self.marker))
    }

    /// Text that reads well as it is and is safe where a viewer takes it for Markdown.
    pub fn plain(&self) -> String {
        self.render("- ", code_span, |text, url| format!("{text} ({})", destination(url.as_str())), &self.marker)
    }

    /// The wiki markup of Jira's API version 2. Only `{noformat}` turns all markup off.
    pub fn wiki(&self) -> String {
        let quote = |text: &str| format!("{{noformat}}{}{{noformat}}", text.replace('{', "{\u{2060}"));
        self.render("* ", quote, |text, url| format!("[{text}|{}]", destination(url.as_str())), &self.marker)
    }

    /// The Atlassian Document Format of Jira's API version 3.
    pub fn adf(&self) -> Value {
        let node = |inline: &Inline| match inline {
            Inline::Text(text) => json!({"type": "text", "text": text}),
            Inline::Quote(text) => json!({"type": "text", "text": text, "marks": [{"type": "code"}]}),
            Inline::Link { text, url } => {
                json!({"type": "text", "text": text, "marks": [{"type": "link", "attrs": {"href": url.as_str()}}]})
            }
        };
        let paragraph =
            |line: &[Inline]| json!({"type": "paragraph", "content": Value::from_iter(line.iter().map(node))});
        let mut blocks = vec![paragraph(&self.lead)];
        if !self.list.is_empty() {
            let entries = self.list.iter().map(|line| json!({"type": "listItem", "content": [paragraph(line)]}));
            blocks.push(json!({"type": "bulletList", "content": Value::from_iter(entries)}));
        }
        blocks.push(paragraph(&[Inline::text(&self.marker)]));
        json!({"type": "doc", "version": 1, "content": blocks})
    }

    fn render(
        &self,
        bullet: &str,
        quote: impl Fn(&str) -> String,
        link: impl Fn(&str, &url::Url) -> String,
        marker: &str,
    ) -> String {
        let line = |line: &[Inline]| -> String {
            let spelled = line.iter().map(|inline| match inline {
                Inline::Text(text) => text.clone(),
                Inline::Quote(text) => quote(text),
                Inline::Link { text, url } => link(text, url),
            });
            spelled.collect()
        };
        let list: String = self.list.iter().map(|entry| format!("{bullet}{}\n", line(entry))).collect();
        let gap = if list.is_empty() { "" } else { "\n" };
        format!("{}\n\n{list}{gap}{marker}", line(&self.lead))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Parser};

    use super::*;

    fn document(text: &str) -> Document {
        let line = vec![Inline::text("Says "), Inline::quote(text)];
        Document { lead: line.clone(), list: vec![line], marker: "marker".into() }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn quoted_text_never_leaves_its_quotation(
            text in r"(`|```|\\|\n|\r| |/close|@all|<!--|-->|<b>|#1|\{noformat\}|\[~x\]|\x1b|a){0,20}"
        ) {
            let markdown = document(&text).markdown();
            let outside: String = Parser::new(&markdown)
                .filter_map(|event| match event {
                    Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => Some(text.into_string()),
                    _ => None,
                })
                .collect();
            prop_assert_eq!(outside, "Says Says <!-- marker -->");
            prop_assert_eq!(markdown.lines().count(), 5);
            prop_assert_eq!(document(&text).wiki().matches("{noformat}").count(), 4);
        }
    }

    #[test]
    fn a_mention_is_broken_and_a_version_is_not() {
        assert!(document("ask @bot about pkg@1.2").plain().contains("`ask @\u{2060}bot about pkg@1.2`"));
    }
}
