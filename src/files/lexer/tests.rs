//! Samples of each form, and a property of any text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::files::language;
use crate::files::language::LANGUAGES;

/// The text with each comment in «» and each string in ‹›.
fn marked(file: &str, text: &str) -> String {
    let mark = |piece: Piece| match piece.part {
        Part::Code => text[piece.at].to_owned(),
        Part::Comment => format!("«{}»", &text[piece.at]),
        Part::String => format!("‹{}›", &text[piece.at]),
    };
    lex(language(file).unwrap(), text.as_bytes()).into_iter().map(mark).collect()
}

#[test]
fn each_language_is_split_as_its_compiler_would() {
    let samples = [
        ("a.rs", "fn f<'a>(x: &'a str) { ‹'\"'›; ‹'\\''›; ‹'é'› } «/* a /* b */ c */» ‹r#\"x\" // y\"#› «// z»\n"),
        ("a.c", "x = 1'000; «/* a /* b */» ‹\"\\\" //\"› ‹R\"x(a)\" b)x\"›"),
        ("a.ts", "‹`a ${›f({ b: ‹`c`› }) «/* d */»‹} // e`› / 2; x = ‹/[/\"]\\//›; y = a / b «// c / d»"),
        ("a.jsx", "<p>Don't see http://a.example</p>\n«// note»\n<br a={1} /> <b />"),
        ("a.py", "#!/bin/python\ndef f():\n    «r\"\"\"Doc # a\n    \"\"\"»\n    x = ‹'''a\nb'''› «# c»\n"),
        ("a.py", "f(\n    ‹\"\"\"a\"\"\"›\n)\n‹\"\"\"b\"\"\"›.strip()\n"),
        ("a.go", "//go:embed a.txt\nx := ‹`a\\`› «// b»"),
        (
            "a.rb",
            "x = <<~SQL.strip «# a»\n‹  # b\n›  SQL\ny << z\n«=begin\nc\n=end»\n‹%w(a (#) b)› ‹\"#{›f(‹\"x\"›)‹}\"›",
        ),
        ("a.sh", "echo $# ${#a} a#b \\' «# c»\ncat <<'EOF' <<<x\n‹it's # d\n›EOF\n‹\"$(›f ‹\"#\"›‹)\"› $((1 << 2))"),
        ("a.tf", "a = ‹\"${›f(‹\"b\"›)‹} $${c\"› «# d»\ne = <<-EOT\n‹  // f\n›  EOT\n"),
        ("a.nix", "‹''a ''${b} ${›./c‹} # d''› «# e»"),
        ("a.yml", "a: it's b#c «# d»\ne: ‹'f''#'›\n- run: | «# g»\n‹    # h\n\n    i›\n  j: k «# l»\n"),
        ("a.lua", "«--[==[ a ]] ]==]» ‹[[ -- b ]]› c[d] «-- e»"),
        ("a.cs", "‹@\"a\\\"\"b\\\"› «// c»"),
        ("a.fs", "(*) 2 «(* a (* b *) *)» 'T"),
        ("a.php", "#[A] «# b»\n$c = <<<TEXT\n‹// d\n›TEXT;\n"),
        ("a.sql", "‹'a''--'› «-- b»"),
        ("a.csproj", "<A B=\"it's\" /> «<!-- c -->»"),
        ("Dockerfile", "«# a»\nRUN b # c\n"),
        ("a.js", "a /* never closed\n«// b»"),
    ];
    for (file, expected) in samples {
        for expected in [expected.to_owned(), format!("\u{feff}{}", expected.replace('\n', "\r\n"))] {
            assert_eq!(marked(file, &expected.replace(['«', '»', '‹', '›'], "")), expected, "{file}");
        }
    }
}

#[test]
fn blanking_keeps_every_position() {
    let text = b"a /* b\nc */ \"d\"";
    assert_eq!(blanked(language("a.c").unwrap(), text, &[Part::Comment]), b"a     \n     \"d\"");
    assert_eq!(part_at(&lex(language("a.c").unwrap(), text), 13), Part::String);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_pieces_cover_any_text(text in r##"(['"`\\/*#<>\[\](){}$%|=:@ \n\réRr-]|<<A|\nA\n|\$\{|"""|: \|\n){0,60}"##) {
        for language in LANGUAGES {
            let pieces = lex(language, text.as_bytes());
            prop_assert!(pieces.iter().all(|piece| !piece.at.is_empty()));
            prop_assert_eq!(&pieces.into_iter().map(|piece| &text[piece.at]).collect::<String>(), &text);
        }
    }
}
