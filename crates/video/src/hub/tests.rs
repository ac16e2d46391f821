//! Downloads of a tiny file, from servers on this machine.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use faultrank_core::{Cancelled, Silent};
use tempfile::tempdir;

use super::{Environment, Weights, fetch_in};

/// The three bytes `abc`, whose hash is SHA-256's first test vector.
const ABC: Weights = Weights {
    repository: "maker/net",
    revision: "pinned",
    size: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
};
const WHOLE: &str = "200 OK\r\ncontent-length: 3\r\n\r\nabc";
const CACHED: &str = ".cache/huggingface/hub/models--maker--net/snapshots/pinned/model.safetensors";

/// The address of a server that gives these replies in turn, and then the requests that it got.
fn server(replies: &[&'static str]) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let replies = replies.to_vec();
    let serve = move || {
        let mut requests = Vec::new();
        for reply in replies {
            let (mut call, _) = listener.accept().unwrap();
            let lines = BufReader::new(&call).lines().map(Result::unwrap);
            requests.push(lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"));
            write!(call, "HTTP/1.1 {reply}").unwrap();
        }
        requests
    };
    (address, thread::spawn(serve))
}

fn environment(home: &Path, variables: &[(&str, &str)]) -> Environment {
    let variables = variables.iter().map(|&(name, value)| (name.into(), value.into()));
    Environment { variables: variables.collect(), home: Some(home.to_owned()) }
}

#[test]
fn a_wrong_file_is_named_and_not_kept() {
    for (reply, words) in [
        ("200 OK\r\n\r\n <html>Log in</html>", "a web page"),
        ("200 OK\r\n\r\nab", "2 of 3 bytes"),
        ("200 OK\r\n\r\nabcd", "more than"),
        ("200 OK\r\n\r\nabd", "SHA-256"),
        ("404 Not Found\r\n\r\n", "status code 404"),
        ("429 Busy\r\nretry-after: 86400\r\n\r\n", "status code 429"),
    ] {
        let (home, (address, _)) = (tempdir().unwrap(), server(&[reply]));
        let error =
            fetch_in(&environment(home.path(), &[("HF_ENDPOINT", &address)]), &ABC, &Silent);
        let message = error.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert_eq!(home.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn limits_redirects_and_a_broken_connection_are_overcome() {
    let (address, requests) = server(&[
        "429 Busy\r\nretry-after: 0\r\n\r\n",
        "429 Busy\r\nratelimit: \"resolvers\";r=0;t=0\r\nretry-after: 9999\r\n\r\n",
        "307 Moved\r\nlocation: /renamed\r\n\r\n",
        "200 OK\r\ncontent-length: 3\r\n\r\na",
        "206 Partial\r\ncontent-length: 2\r\n\r\nbc",
    ]);
    let home = tempdir().unwrap();
    let environment = environment(home.path(), &[("HF_ENDPOINT", &address)]);
    let expected = (home.path().join(CACHED), b"abc".to_vec());
    assert_eq!(fetch_in(&environment, &ABC, &Silent).unwrap(), expected);
    let requests = requests.join().unwrap();
    assert!(requests[0].starts_with("GET /maker/net/resolve/pinned/model.safetensors "));
    assert!(requests[3].starts_with("GET /renamed ") && requests[4].contains("bytes=1-"));
    // The server has gone, so this comes from the cache.
    assert_eq!(fetch_in(&environment, &ABC, &Silent).unwrap(), expected);
}

#[test]
fn a_wait_can_be_cancelled() {
    let (home, (address, _)) =
        (tempdir().unwrap(), server(&["429 Busy\r\nretry-after: 300\r\n\r\n"]));
    let environment = environment(home.path(), &[("HF_ENDPOINT", &address)]);
    let cancel = |_: &str, _, _| Err(Cancelled);
    assert!(fetch_in(&environment, &ABC, &cancel).unwrap_err().is_cancelled());
}

#[test]
fn a_bad_cached_file_is_replaced_and_a_sound_one_of_any_revision_serves_offline() {
    let (home, (address, _)) = (tempdir().unwrap(), server(&[WHOLE]));
    let cached = home.path().join(CACHED);
    fs::create_dir_all(cached.parent().unwrap()).unwrap();
    fs::write(&cached, "<p>").unwrap();
    let offline = environment(home.path(), &[("HF_ENDPOINT", &address), ("HF_HUB_OFFLINE", "YES")]);
    assert!(fetch_in(&offline, &ABC, &Silent).unwrap_err().to_string().contains("no sound copy"));

    fetch_in(&environment(home.path(), &[("HF_ENDPOINT", &address)]), &ABC, &Silent).unwrap();
    assert_eq!(fs::read(&cached).unwrap(), b"abc");
    let other_revision = Weights { revision: "later", ..ABC };
    assert_eq!(fetch_in(&offline, &other_revision, &Silent).unwrap().0, cached);
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt() {
    for exempt in ["", "localhost, 127.0.0.1"] {
        let ((hub, at_hub), (proxy, at_proxy)) = (server(&[WHOLE]), server(&[WHOLE]));
        let variables = [("HF_ENDPOINT", &*hub), ("HTTP_PROXY", &proxy), ("NO_PROXY", exempt)];
        fetch_in(&environment(tempdir().unwrap().path(), &variables), &ABC, &Silent).unwrap();
        let (asked, start) = match exempt {
            "" => (at_proxy, format!("GET {hub}/maker")),
            _ => (at_hub, "GET /maker".into()),
        };
        assert!(asked.join().unwrap()[0].starts_with(&start));
    }
}

#[test]
fn no_proxy_matches_whole_labels() {
    let is_direct = |pattern| {
        let variables = [("HTTPS_PROXY", "secure"), ("http_proxy", "plain"), ("no_proxy", pattern)];
        let environment = environment("".as_ref(), &variables);
        let proxy = environment.proxy(&"https://hub.example.test/x".parse().unwrap());
        proxy.inspect(|&proxy| assert_eq!(proxy, "secure")).is_none()
    };
    for pattern in ["*", "example.test", ".Example.test", "a,hub.example.test:443"] {
        assert!(is_direct(pattern), "{pattern}");
    }
    for pattern in [",", "ample.test", ".hub.example.test", "example.test:8080"] {
        assert!(!is_direct(pattern), "{pattern}");
    }
}

#[test]
fn the_cache_is_where_hugging_faces_client_puts_it() {
    let cache = |variables: &[_]| environment("/me".as_ref(), variables).cache().unwrap();
    let (home, legacy) = (("HF_HOME", "~/hf"), ("HUGGINGFACE_HUB_CACHE", "$DISK/old"));
    assert_eq!(cache(&[("XDG_CACHE_HOME", "/x")]), PathBuf::from("/x/huggingface/hub"));
    assert_eq!(cache(&[home]), PathBuf::from("/me/hf/hub"));
    assert_eq!(cache(&[home, legacy, ("DISK", "/d")]), PathBuf::from("/d/old"));
    assert_eq!(cache(&[home, legacy, ("HF_HUB_CACHE", "/new")]), PathBuf::from("/new"));
}
