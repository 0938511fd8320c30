//! The words from which the store's people and records are put together.

use super::Dice;

pub(super) struct Country {
    pub name: &'static str,
    pub cities: &'static str,
    pub first_names: &'static str,
    pub last_names: &'static str,
}

/// The largest markets first.
pub(super) const COUNTRIES: [Country; 12] = [
    Country {
        name: "USA",
        cities: "New York, Chicago, Austin, Seattle, Denver, Atlanta",
        first_names: "Avery, Marcus, Dana, Tyler, Naomi, Carlos, Joy, Wesley, Priya, Grant",
        last_names: "Whitaker, Okafor, Delgado, Brennan, Nguyen, Holloway, Reyes, Kaplan, Boone",
    },
    Country {
        name: "United Kingdom",
        cities: "London, Manchester, Glasgow, Bristol, Cardiff",
        first_names: "Imogen, Callum, Harriet, Rhys, Freya, Alistair, Nadia, Owen",
        last_names: "Ashworth, MacLeod, Pritchard, O'Neill, Thackeray, Begum, Fairbairn",
    },
    Country {
        name: "Germany",
        cities: "Berlin, München, Hamburg, Köln, Leipzig",
        first_names: "Jonas, Annika, Matthias, Leonie, Emre, Greta, Jürgen",
        last_names: "Brandt, Köhler, Vogel, Yilmaz, Lindner, Schäfer, Albrecht",
    },
    Country {
        name: "Brazil",
        cities: "São Paulo, Rio de Janeiro, Recife, Curitiba, Brasília",
        first_names: "João, Beatriz, Caio, Larissa, Thiago, Renata, Otávio",
        last_names: "Araújo, Cardoso, Teixeira, Nogueira, Barros, Conceição, Moraes",
    },
    Country {
        name: "Canada",
        cities: "Toronto, Montréal, Vancouver, Halifax",
        first_names: "Noah, Élodie, Graham, Simran, Luc, Paige",
        last_names: "Gagnon, Sandhu, McAllister, Bouchard, Leung, Fraser",
    },
    Country {
        name: "France",
        cities: "Paris, Lyon, Nantes, Marseille",
        first_names: "Camille, Théo, Inès, Bastien, Margaux, Yanis",
        last_names: "Lefèvre, Marchand, Benali, Roussel, Garnier, Perrot",
    },
    Country {
        name: "Japan",
        cities: "Tokyo, Osaka, Sapporo, Fukuoka",
        first_names: "Haruto, Yui, Kenji, Aoi, Sota, Mio",
        last_names: "Fujimoto, Hayashi, Ishikawa, Morita, Ogawa, Sakamoto",
    },
    Country {
        name: "India",
        cities: "Mumbai, Bengaluru, Pune, Chennai",
        first_names: "Aarav, Meera, Rohan, Kavya, Farhan, Ananya",
        last_names: "Iyer, Deshmukh, Kapoor, Menon, Qureshi, Banerjee",
    },
    Country {
        name: "Australia",
        cities: "Sydney, Melbourne, Perth",
        first_names: "Lachlan, Matilda, Angus, Sienna, Darcy",
        last_names: "Calloway, Papadakis, Tran, Donnelly, Kearney",
    },
    Country {
        name: "Spain",
        cities: "Madrid, Valencia, Málaga",
        first_names: "Lucía, Iker, Carmen, Álvaro, Nuria",
        last_names: "Ibáñez, Serrano, Ortega, Molina, Castaño",
    },
    Country {
        name: "Sweden",
        cities: "Stockholm, Göteborg, Malmö",
        first_names: "Elsa, Nils, Saga, Axel, Linnéa",
        last_names: "Lindqvist, Sjöberg, Ekdahl, Holmgren, Åberg",
    },
    Country {
        name: "Nigeria",
        cities: "Lagos, Abuja, Ibadan",
        first_names: "Chidi, Amara, Tunde, Zainab, Ngozi",
        last_names: "Adeyemi, Eze, Balogun, Danjuma, Nwosu",
    },
];

pub(super) const GENRES: &str = "Rock, Pop, Hip Hop/Rap, Electronic, Jazz, R&B/Soul, Metal, Folk, \
    Classical, Latin, Blues, Country, Reggae, Soundtrack";
pub(super) const PLAYLISTS: &str = "Morning Commute, Deep Focus, Friday Night, Rainy Sunday, \
    Road Trip, Workout, Dinner Party, Staff Picks, Late Shift, Summer Hits, Wind Down, Hidden Gems";
pub(super) const ADJECTIVES: &str = "Velvet, Paper, Hollow, Amber, Northern, Restless, Copper, \
    Quiet, Crooked, Neon, Salted, Winter, Borrowed, Distant, Golden, Midnight, Tidal, Painted, \
    Wandering, Brittle, Scarlet, Sleepless, Marble, Burning";
pub(super) const NOUNS: &str = "Harbor, Lantern, Sparrow, Meridian, Orchard, Signal, Canyon, \
    Parade, Compass, Ember, Satellite, Meadow, Engine, Letter, Window, Heron, Avenue, Mirror, \
    River, Carousel, Anchor, Thistle, Monsoon, Balloon, Station, Garden";
const VERBS: &str = "Chasing, Leaving, Waiting for, Under, Back to, Dreaming of, Past, Counting on";
pub(super) const TRADES: &str = "Studios, Coffee, Fitness, Media, Hotels, Films, Radio";
pub(super) const REFUND_REASONS: &str =
    "duplicate purchase, wrong track, download failed, changed mind";

impl Dice {
    pub(super) fn country(&mut self) -> &'static Country {
        &COUNTRIES[self.skewed(COUNTRIES.len()).max(self.below(4))]
    }

    pub(super) fn person(&mut self, country: &Country) -> String {
        format!("{} {}", self.pick(country.first_names), self.pick(country.last_names))
    }

    pub(super) fn title(&mut self) -> String {
        let (adjective, noun) = (self.pick(ADJECTIVES), self.pick(NOUNS));
        match self.below(4) {
            0 => format!("{adjective} {noun}"),
            1 => format!("{} the {noun}", self.pick(VERBS)),
            2 => format!("{} the {adjective} {noun}", self.pick(VERBS)),
            _ => format!("{adjective} {noun}, {} {}", self.pick(ADJECTIVES), self.pick(NOUNS)),
        }
    }
}
