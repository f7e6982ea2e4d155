//! Kubeconfigs as people have them. kubectl is the judge of each.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use tempfile::TempDir;

use super::*;

struct Scene {
    cluster: Cluster,
    folder: TempDir,
    original: Value,
}

impl Scene {
    fn start() -> Option<Self> {
        let cluster = Cluster::start()?;
        let original = serde_json::from_slice(&std::fs::read(cluster.kubeconfig()).unwrap()).unwrap();
        Some(Self { cluster, folder: TempDir::new().unwrap(), original })
    }

    fn token(&self) -> &str {
        self.original["users"][0]["user"]["token"].as_str().unwrap()
    }

    /// The administrator's kubeconfig, with more fields in its cluster and perhaps another user.
    fn kubeconfig(&self, cluster: &Value, user: Option<Value>) -> PathBuf {
        let mut config = self.original.clone();
        json_patch::merge(&mut config["clusters"][0]["cluster"], cluster);
        config["users"][0]["user"] = user.unwrap_or_else(|| json!({"token": self.token()}));
        write(self.folder.path().join("kubeconfig"), config.to_string())
    }

    fn program(&self, name: &str, script: &str) -> PathBuf {
        write_script(self.folder.path().join(name), format!("#!/bin/sh\ncd {}\n{script}", self.folder.path().display()))
    }

    #[track_caller]
    fn both_take(&self, kubeconfig: impl AsRef<Path>, variables: &[(&str, &str)]) {
        for run in [self.cluster.kubectl(["get", "namespaces"]), argogate(["audit", "--spoke"])] {
            let variables = [("NO_PROXY", ""), ("no_proxy", "")].iter().chain(variables);
            variables.fold(run.env("KUBECONFIG", kubeconfig.as_ref()), |run, (name, value)| run.env(name, value)).ok();
        }
    }

    fn audit(&self, user: Value) -> Run {
        argogate(["audit", "--spoke", "--kubeconfig"]).arg(self.kubeconfig(&json!({}), Some(user)))
    }

    /// Speaks CONNECT and SOCKS 5, and leads to the API server whatever it is asked for. It counts its connections.
    fn proxy(&self) -> (SocketAddr, Arc<AtomicUsize>) {
        let server = self.original["clusters"][0]["cluster"]["server"].as_str().unwrap().replace("https://", "");
        let (listener, uses) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
        let (address, counted) = (listener.local_addr().unwrap(), uses.clone());
        std::thread::spawn(move || {
            for mut client in listener.incoming().take(100).map(Result::unwrap) {
                counted.fetch_add(1, Ordering::SeqCst);
                let mut request = [0; 4096];
                if client.read(&mut request).unwrap() > 0 && request[0] == 5 {
                    client.write_all(&[5, 0]).unwrap();
                    assert!(client.read(&mut request).unwrap() > 0);
                    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
                } else {
                    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                }
                let upstream = TcpStream::connect(&server).unwrap();
                for (mut from, mut to) in
                    [(client.try_clone().unwrap(), upstream.try_clone().unwrap()), (upstream, client)]
                {
                    std::thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
                }
            }
        });
        (address, uses)
    }
}

#[test]
fn files_and_proxies_are_chosen_as_kubectl_chooses_them() {
    let Some(scene) = Scene::start() else { return };
    let (proxy, uses) = scene.proxy();
    let connections = || uses.swap(0, Ordering::SeqCst);
    let plain = scene.kubeconfig(&json!({}), None);
    let blank =
        write(scene.folder.path().join("blank"), "{apiVersion: v1, kind: Config, current-context: '', clusters: null}");
    let several = std::env::join_paths([&scene.folder.path().join("absent"), &blank, &plain]).unwrap();
    scene.both_take(several, &[("HTTPS_PROXY", &proxy.to_string()), ("NO_PROXY", "a.example.com,,<local>,")]);
    assert_eq!(connections(), 0);

    for scheme in ["http", "socks5"] {
        let kubeconfig = scene.kubeconfig(&json!({"proxy-url": format!("{scheme}://{proxy}")}), None);
        scene.both_take(kubeconfig, &[("NO_PROXY", "*")]);
        assert!(connections() >= 2, "{scheme}");
    }
    // Only the proxy can reach this name, and it does not look it up.
    let remote = scene.kubeconfig(&json!({"server": "https://cluster.invalid", "tls-server-name": "127.0.0.1"}), None);
    scene.both_take(remote, &[("HTTPS_PROXY", &proxy.to_string()), ("NO_PROXY", ".example.com,")]);
    assert!(connections() >= 2);

    let token_file = write(scene.folder.path().join("token"), format!("{}\n", scene.token()));
    scene.both_take(scene.kubeconfig(&json!({}), Some(json!({"tokenFile": token_file}))), &[]);
    for token in ["", "stale"] {
        let unset = json!({"tls-server-name": "", "proxy-url": ""});
        let user = json!({"token": token, "tokenFile": "token", "client-certificate": "", "client-key-data": ""});
        scene.both_take(scene.kubeconfig(&unset, Some(user)), &[]);
    }
    let unfinished =
        write(scene.folder.path().join("unfinished"), "kind: Config\nkind: Config\ncontexts: [{name: a, context: {}}]");
    scene.both_take(std::env::join_paths([unfinished, scene.kubeconfig(&json!({}), None)]).unwrap(), &[]);
    argogate(["audit"]).env("KUBECONFIG", scene.folder.path().join("absent")).run().fails_with("there is none at");
}

#[test]
fn a_credential_plugin_runs_once_until_its_token_ends_and_is_named_when_it_fails() {
    let Some(scene) = Scene::start() else { return };
    let user = |command: &Path| json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": command, "installHint": "ask IT"}});
    let runs = |expiry: Value| {
        let answer =
            json!({"kind": "ExecCredential", "status": {"token": scene.token(), "expirationTimestamp": expiry}});
        let counter = write(scene.folder.path().join("runs"), "");
        scene.audit(user(&scene.program("plugin", &format!("echo >>runs\necho '{answer}'")))).ok();
        std::fs::read(counter).unwrap().len()
    };
    assert_eq!([runs(json!("2199-01-01T00:00:00Z")), runs(Value::Null)], [1, 1]);
    assert!(runs(json!("2020-01-01T00:00:00Z")) > 1);

    scene.audit(user("no-such-plugin".as_ref())).run().fails_with("`no-such-plugin`").fails_with("ask IT");
    for (script, said) in
        [("echo hunter2\necho 'sign in again' >&2\nexit 3", "sign in again"), ("echo '[hunter2'", "no ExecCredential")]
    {
        let output = scene.audit(user(&scene.program("failing", script))).run().fails_with(said);
        assert!(output.code == 2 && !output.says("hunter2"), "{output}");
    }
}

/// The kubectl here stands in for one that asks an identity provider.
#[test]
fn only_an_expired_oidc_token_is_left_to_kubectl_to_renew() {
    let Some(scene) = Scene::start() else { return };
    let user = |token: &str| json!({"auth-provider": {"name": "oidc", "config": {"id-token": token}}});
    scene.cluster.kubectl(["create", "serviceaccount", "reader"]).ok();
    scene
        .cluster
        .kubectl([
            "create",
            "clusterrolebinding",
            "reader",
            "--clusterrole=cluster-admin",
            "--serviceaccount=default:reader",
        ])
        .ok();
    let fresh = scene.cluster.kubectl(["create", "token", "reader"]).ok();
    let expired = format!("a.{}.b", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(r#"{"exp":1}"#));

    let audit = |token| scene.audit(user(token)).env("PATH", scene.folder.path()).run();
    eventually("an audit with a fresh token", || audit(fresh.trim()).result());
    audit(&expired).fails_with("kubectl cannot be run");
    let renewed = std::fs::read_to_string(scene.kubeconfig(&json!({}), Some(user(fresh.trim())))).unwrap();
    scene.program("kubectl", &format!("echo '{renewed}' >\"$4\""));
    audit(&expired).ok();
}
