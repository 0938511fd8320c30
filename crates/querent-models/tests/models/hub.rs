//! Downloads: listing, resuming, retrying, verifying and the token.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use querent_models::Progress;
use querent_models::hub::{HubConfig, format_size};
use querent_testing::hub::{COMMIT, Fault, MockHub};
use tokio::net::TcpSocket;

use crate::library_setup::{Setup, gguf_files};
use crate::tiny_model::TinyModel;

const MODEL: &str = "hf:acme/small";
const FILE: &str = "small-Q4_K_M.gguf";

async fn setup(faults: impl IntoIterator<Item = Fault>) -> Setup {
    let setup = Setup::new().await;
    setup.hub.publish("acme/small", gguf_files(&[FILE]));
    setup.hub.script().faults.extend(faults);
    setup
}

async fn assert_arrives_whole(setup: &Setup) {
    let installed = setup.obtain(MODEL).await.unwrap();
    assert!(fs::read(installed.path).unwrap() == gguf_files(&[FILE])[FILE]);
    assert_eq!(setup.cached_files(), [".lock", "record.json", FILE]);
}

fn offsets(setup: &Setup) -> Vec<usize> {
    setup.hub.downloads().iter().map(|seen| seen.offset).collect()
}

fn is_under_way(event: &Progress) -> bool {
    matches!(event, Progress::Downloading { done_bytes: 1.., .. })
}

#[tokio::test]
async fn states_the_size_then_reports_progress() {
    let setup = setup([]).await;
    assert_arrives_whole(&setup).await;
    let progress = setup.progress.lock().unwrap();
    assert_eq!(progress[0], Progress::Notice("Downloading hf:acme/small (600 kB).".into()));
    let end =
        Progress::Downloading { file: FILE.into(), done_bytes: 600_000, total_bytes: 600_000 };
    assert_eq!(progress.last(), Some(&end));
    assert!(setup.hub.downloads()[0].path.contains(COMMIT));
}

#[tokio::test]
async fn uses_the_branch_where_a_mirror_knows_no_commits() {
    let setup = setup([]).await;
    setup.hub.script().knows_only_main = true;
    assert_arrives_whole(&setup).await;
}

#[tokio::test]
async fn resumes_for_as_long_as_it_gains_ground() {
    let setup = setup((0..8).map(|_| Fault::EndAfter(1000))).await;
    assert_arrives_whole(&setup).await;
    assert_eq!(offsets(&setup), (0..=8).map(|part| part * 1000).collect::<Vec<_>>());
}

#[tokio::test]
async fn starts_over_when_the_range_is_ignored() {
    let setup = setup([Fault::EndAfter(1000), Fault::IgnoreRange]).await;
    assert_arrives_whole(&setup).await;
    assert_eq!(offsets(&setup), [0, 1000]);
}

#[tokio::test]
async fn resumes_after_silence() {
    let mut setup = setup([Fault::SilenceAfter(1000)]).await;
    setup.patience.silence = Duration::from_secs(1);
    assert_arrives_whole(&setup).await;
    assert_eq!(offsets(&setup).last(), Some(&1000));
}

#[tokio::test]
async fn resumes_a_cancelled_download() {
    let setup = setup([Fault::SilenceAfter(500_000)]).await;
    setup.cancel_at(MODEL, is_under_way).await;
    assert_eq!(setup.library().list().unwrap(), []);
    assert_arrives_whole(&setup).await;
}

#[tokio::test]
async fn gives_up_and_resumes_in_the_next_run() {
    let setup = setup([Fault::EndAfter(200_000)]).await;
    setup.hub.script().faults.extend([500, 429, 502, 503].map(Fault::Status));
    setup.assert_fails(setup.obtain(MODEL).await, "HTTP 503");
    setup.notices();
    assert_arrives_whole(&setup).await;
    assert_eq!(offsets(&setup).last(), Some(&200_000));
    assert_eq!(
        setup.notices(),
        ["Resuming the download of hf:acme/small (400 kB left of 600 kB)."]
    );
}

#[tokio::test]
async fn fetches_a_corrupted_file_once_more() {
    assert_arrives_whole(&setup([Fault::WrongByte]).await).await;
}

#[tokio::test]
async fn keeps_nothing_that_fails_its_checksum() {
    let setup = setup([Fault::WrongByte, Fault::WrongByte]).await;
    setup.assert_fails(setup.obtain(MODEL).await, "does not match its published checksum");
    assert_eq!(setup.cached_files(), [".lock"]);

    setup.hub.publish("acme/plain", TinyModel::chat().files());
    setup.hub.script().faults.extend([Fault::WrongByte, Fault::WrongByte]);
    setup.assert_fails(setup.obtain("hf:acme/plain").await, "config.json from");
}

#[tokio::test]
async fn two_runs_download_once() {
    let mut setup = setup([Fault::SilenceAfter(1000)]).await;
    setup.patience.silence = Duration::from_secs(1);
    let setup = Arc::new(setup);
    let [first, second] = [Arc::clone(&setup), Arc::clone(&setup)]
        .map(|setup| tokio::spawn(async move { setup.obtain(MODEL).await.unwrap() }));
    assert_eq!(first.await.unwrap(), second.await.unwrap());
    let notices = setup.notices();
    assert_eq!(notices[1..], ["Waiting for another run to prepare hf:acme/small."]);
}

#[tokio::test]
async fn the_wait_for_another_run_can_be_cancelled() {
    let setup = setup([]).await;
    let shelf = setup.cache().join("hub/acme/small");
    fs::create_dir_all(&shelf).unwrap();
    let lock = fs::File::create(shelf.join(".lock")).unwrap();
    lock.lock().unwrap();
    setup.cancel_at(MODEL, |event| matches!(event, Progress::Notice(_))).await;
    assert!(setup.hub.downloads().is_empty());
}

#[tokio::test]
async fn the_token_goes_to_the_endpoint_alone() {
    let mut setup = setup([]).await;
    setup.config.token = Some("hf_secret".into());
    let storage = MockHub::start().await;
    storage.publish("acme/small", gguf_files(&[FILE]));
    setup.hub.script().storage = Some(storage.endpoint.clone());
    assert_arrives_whole(&setup).await;

    let tokens = |hub: &MockHub| -> Vec<_> {
        hub.script().requests.iter().map(|seen| seen.authorization.clone()).collect()
    };
    assert_eq!(tokens(&setup.hub), vec![Some("Bearer hf_secret".to_owned()); 3]);
    assert_eq!(tokens(&storage), [None, None]);
    assert!(!format!("{:?}", setup.library()).contains("hf_secret"));
}

#[tokio::test]
async fn explains_a_hub_that_cannot_serve() {
    let mut setup = setup([]).await;
    setup.assert_fails(setup.obtain("hf:acme/absent").await, "acme/absent (HTTP 404); check");
    setup.hub.publish("acme/hostile", gguf_files(&["../../escape.gguf"]));
    setup.assert_fails(setup.obtain("hf:acme/hostile").await, "unsafe path");

    // Bound, so that nothing else takes the port, but not listening.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = closed.local_addr().unwrap();
    setup.config.endpoint = format!("http://user:password@{address}");
    setup.assert_fails(setup.obtain(MODEL).await, &format!("from http://{address}: "));
    setup.config.token = Some("two\nlines".into());
    setup.assert_fails(setup.obtain(MODEL).await, "HF_TOKEN holds");
    setup.config.endpoint = "not an address".into();
    setup.assert_fails(setup.obtain(MODEL).await, "HF_ENDPOINT is not");
    setup.config.offline = true;
    setup.assert_fails(setup.obtain(MODEL).await, "`querent model pull hf:acme/small`");
    assert!(!setup.cache().exists());
}

#[test]
fn reads_its_settings_from_variables() {
    let unset = HubConfig::from_variables(|_| Some(" ".into()));
    assert_eq!(unset.endpoint, "https://huggingface.co");
    assert!(unset.token.is_none() && !unset.offline);
    let offline = |value: &str| HubConfig::from_variables(|_| Some(value.into())).offline;
    assert!(offline("1") && offline("True") && !offline("0"));
}

#[test]
fn sizes_read_well() {
    let sizes = [999, 1000, 999_999, 269_060_552, 2_497_281_120].map(format_size);
    assert_eq!(sizes, ["999 B", "1 kB", "1 MB", "269 MB", "2.5 GB"]);
}
