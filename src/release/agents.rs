//! Tells coding agents from people, by the identities with which the agents sign commits.

/// Each agent, with the words that open its name and the addresses that are its own.
const AGENTS: [(&str, &[&str], &[&str]); 14] = [
    ("Aider", &["aider"], &["aider@aider.chat", "noreply@aider.chat"]),
    ("Amazon Q", &["amazon q", "amazon-q-developer"], &[]),
    ("Amp", &["amp"], &["amp@ampcode.com"]),
    ("Claude", &["claude"], &["noreply@anthropic.com", "claude@anthropic.com"]),
    ("Codex", &["codex", "openai codex", "chatgpt"], &["codex@openai.com", "noreply@openai.com"]),
    ("Copilot", &["copilot", "github copilot"], &["copilot@users.noreply.github.com", "copilot@github.com"]),
    ("Cursor", &["cursor"], &["cursoragent@cursor.com"]),
    ("Devin", &["devin"], &[]),
    ("Droid", &["factory-droid", "droid"], &[]),
    ("Gemini", &["gemini"], &[]),
    ("Jules", &["google-labs-jules"], &[]),
    ("OpenCode", &["opencode"], &["noreply@opencode.ai"]),
    ("OpenHands", &["openhands"], &["openhands@all-hands.dev"]),
    ("Qwen Code", &["qwen"], &["qwen-coder@alibabacloud.com"]),
];

/// The agent that an identity belongs to. People are called Claude and Devin too, so a name counts only
/// with `[bot]` in it, or beside an address that takes no mail.
pub fn identified(name: &str, email: &str) -> Option<&'static str> {
    let email = email.to_ascii_lowercase();
    // A forge puts the account's number in front: `123+name@…`.
    let mailbox = email.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('+').unwrap_or(&email);
    let impersonal = name.ends_with("[bot]") || ["noreply@", "no-reply@"].iter().any(|start| email.starts_with(start));
    let by_address = AGENTS.iter().find(|(.., addresses)| addresses.contains(&mailbox));
    by_address.map(|agent| agent.0).or_else(|| named(name).filter(|_| impersonal))
}

/// The agent whose name opens the text.
pub fn named(text: &str) -> Option<&'static str> {
    let text = text.to_ascii_lowercase();
    let opens = |word: &&str| text.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    AGENTS.iter().find(|(_, words, _)| words.iter().any(opens)).map(|agent| agent.0)
}

#[cfg(test)]
mod tests {
    use super::identified;

    #[test]
    fn a_first_name_is_no_agent() {
        assert_eq!(identified("Claude Model 9", "noreply@anthropic.com"), Some("Claude"));
        assert_eq!(identified("Copilot", "42+Copilot@users.noreply.github.com"), Some("Copilot"));
        assert_eq!(identified("devin-ai-integration[bot]", "bot@example.com"), Some("Devin"));
        assert_eq!(identified("Claude", "claude@example.com"), None);
        assert_eq!(identified("Devin", "42+devin@users.noreply.github.com"), None);
        assert_eq!(identified("dependabot[bot]", "bot@example.com"), None);
    }
}
