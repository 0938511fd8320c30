use querent_agent::Language;

use super::QUESTIONS;

#[test]
fn a_question_in_another_language_is_told_by_its_function_words_or_its_script() {
    let more = [
        ("Spanish", "ventas por país en 2024"),
        ("Spanish", "muestra los pedidos de Smith"),
        ("Spanish", "lista de los productos más caros"),
        ("Spanish", "ahora solo 2024"),
        ("Portuguese", "vendas por país em 2024"),
        ("Portuguese", "Qual é o total de vendas no Brasil?"),
        ("French", "Quel est le chiffre d'affaires par pays ?"),
        ("French", "liste des clients en France"),
        ("German", "Umsatz nach Land"),
        ("German", "nur 2024"),
        ("German", "Was ist der teuerste Artikel?"),
        ("German", "WIE VIELE KUNDEN GIBT ES?"),
        ("Italian", "Qual è il prodotto più venduto?"),
        ("Dutch", "Wat is de gemiddelde prijs per categorie?"),
        ("Russian", "сколько customers в Brazil?"),
        ("Russian", "продажи по странам"),
        ("Ukrainian", "Скільки у нас клієнтів?"),
        ("Chinese", "Brazil有多少customer?"),
        ("Japanese", "AC/DCのアルバムを教えて"),
        ("Korean", "고객이 몇 명입니까?"),
        ("Greek", "Πόσους πελάτες έχουμε;"),
        ("Polish", "Ile mamy klientów w Brazylii?"),
        ("Turkish", "Kaç müşterimiz var?"),
        ("Swedish", "Hur många kunder har vi?"),
    ];
    let all = QUESTIONS.into_iter().chain(more);
    let wrong: Vec<_> = all
        .map(|(name, text)| (text, name, Language::of(text).name()))
        .filter(|it| it.2 != Some(it.1))
        .collect();
    assert_eq!(wrong, []);
}

#[test]
fn names_typos_and_schema_words_leave_a_question_english() {
    for text in [
        "",
        "2024",
        "?",
        "customers in São Paulo",
        "custmers per contry",
        "sales Rio de Janeiro",
        "Banco do Brasil revenue",
        "orders from La Casa de los Espíritus",
        "who recorded \"por una cabeza\"",
        "tracks named 'qué será de la vida'",
        "total ventas by pais",
        "average fecha_de_alta per cliente",
        "die cast models in stock",
        "non-pro users with a van",
        "los angeles vs las vegas",
        "customers in Москва",
        "sales 東京",
        "orders from 北京市的分公司",
        "top 5 albums, Die Toten Hosen",
        "MIT vs UNO grads",
    ] {
        assert!(Language::of(text).is_english(), "{text}: {:?}", Language::of(text));
    }
}

#[test]
fn the_program_replies_in_ten_languages_and_in_english_otherwise() {
    let missing = ["weather".to_owned(), "{words}".to_owned()];
    let replies = |language: Language| {
        [
            language.cannot_answer(&missing),
            language.cannot_answer(&[]),
            language.no_query_worked(3),
            language.refers_to_nothing(),
            language.remembered("amounts in EUR"),
            language.not_run(),
        ]
    };
    let english = replies(Language::ENGLISH);
    assert_eq!(english[0], "This data has nothing on \"weather\" or \"{words}\".");
    assert_eq!(replies(Language::of("Ile mamy klientów?")), english);
    for (name, question) in &QUESTIONS[1..] {
        let own = replies(Language::of(question));
        assert!(own.iter().zip(&english).all(|(own, english)| own != english), "{name}");
        assert!(
            own[0].contains("weather") && own[2].contains('3') && own[4].contains("amounts in EUR")
        );
    }
}
