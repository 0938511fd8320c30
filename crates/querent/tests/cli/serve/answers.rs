use serde_json::json;

use super::Server;
use crate::Home;
use crate::scripted_model::ScriptedModel;

const IN_BRAZIL: &str = "SELECT COUNT(*) AS customers FROM customer WHERE country = 'brazil'";
const QUESTION: &str = "How many customers are in Brazil?";

#[test]
fn an_answer_is_the_object_that_the_command_prints() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[IN_BRAZIL]));
    let server = Server::start(&home, &model.with(&[]));
    let served = server.client().post("/api/v1/ask", json!({"question": QUESTION})).ok();
    let printed = home.ask(&model, QUESTION, &[]);
    assert_eq!(served["rows"], json!([[2]]));
    for (name, value) in printed.as_object().unwrap() {
        let differs = ["id", "conversation", "timings_ms"].contains(&name.as_str());
        assert!(differs || served[name] == *value, "{name}: {served}");
    }
}
