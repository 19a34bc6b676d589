//! The address of a Terraform resource.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while, take_while1};
use nom::character::complete::{anychar, char, none_of, satisfy};
use nom::combinator::{opt, recognize};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, terminated};
use nom::{IResult, Parser};

/// `module.net["a"].aws_subnet.main[0]`, without its instance keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address<'a> {
    pub modules: Vec<&'a str>,
    /// The resource's type.
    pub kind: &'a str,
    pub name: &'a str,
}

/// `name = ( letter | "_" ), { letter | digit | "_" | "-" }`
fn name(input: &str) -> IResult<&str, &str, ()> {
    recognize((
        satisfy(|c| c.is_alphabetic() || c == '_'),
        take_while(|c: char| c.is_alphanumeric() || c == '_' || c == '-'),
    ))
    .parse(input)
}

/// `key = "[", ( string | anything else that people write ), "]"`
fn key(input: &str) -> IResult<&str, &str, ()> {
    let string = delimited(
        char('"'),
        many0_count(alt(((char('\\'), anychar).map(drop), none_of("\"\\\n").map(drop)))),
        char('"'),
    );
    delimited(char('['), alt((recognize(string), take_while1(|c| c != ']' && c != '\n'))), char(']')).parse(input)
}

impl<'a> Address<'a> {
    /// `address = { "module.", name, [ key ], "." }, [ "resource." ], name, ".", name, [ key ]`
    ///
    /// Reads an address from the start of `input`, and gives what is left.
    pub fn parse(input: &'a str) -> Option<(Self, &'a str)> {
        let module = delimited(tag("module."), name, (opt(key), char('.')));
        let (rest, (modules, _, kind, name, _)) =
            (many0(module), opt(tag("resource.")), terminated(name, char('.')), name, opt(key)).parse(input).ok()?;
        (!matches!(kind, "module" | "data" | "var" | "local")).then_some((Self { modules, kind, name }, rest))
    }
}

impl std::fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.modules.iter().try_for_each(|module| write!(f, "module.{module}."))?;
        write!(f, "{}.{}", self.kind, self.name)
    }
}
