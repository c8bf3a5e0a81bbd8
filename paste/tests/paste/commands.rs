//! What prompts, commands and file names say about a log.

use crate::{logs, read, read_files};

#[test]
fn every_usual_prompt_shows_its_command() {
    let prompts = [
        "",
        "$ ",
        "# ",
        "#",
        "% ",
        "> ",
        "-> ",
        "❯ ",
        "➜  shop git:(main) ✗ ",
        "dev@laptop:~/shop$ ",
        "[root@birch ~]# ",
        "dev@laptop shop % ",
        "(venv) dev@laptop:~$ ",
        "PS C:\\Users\\A Dev> ",
        "C:\\work>",
        "bash-5.1$ ",
        "~/shop $ ",
        "birch:~ # ",
        "[12:00:01] dev@laptop:~$ ",
    ];
    for prompt in prompts {
        let reading = read(format!("{prompt}kubectl logs api -n shop\nno luck\n"));
        assert_eq!(logs(&reading), ["shop/api/: no luck"], "{prompt}");
    }
}

#[test]
fn every_usual_way_to_ask_for_a_log_names_its_container() {
    let commands = [
        "kubectl logs api -n shop -c web",
        "k -nshop logs -f --tail 20 api web",
        "oc logs --namespace=shop --container web pod/api",
        "sudo -E microk8s kubectl --context prod logs -n shop api -c web | grep -v DEBUG",
        "microk8s.kubectl logs --since=1h api -n shop -c=web 2>&1",
        "minikube kubectl -- logs api -n 'shop' -c \"web\"",
        "KUBECONFIG=/tmp/k ./kubectl.exe logs api -n shop -c web",
        "cd /tmp && kubectl logs api \\\n>   -n shop \\\n  -c web",
        "ssh -i key ops@birch 'kubectl logs api -n shop -c web'",
        "docker logs k8s_web_api_shop_0d1e_3",
        "tail -n 5 /var/log/pods/shop_api_0d1e/web/3.log",
    ];
    for command in commands {
        assert_eq!(
            logs(&read(format!("dev@laptop:~$ {command}\nno luck\n"))),
            ["shop/api/web: no luck"],
            "{command}"
        );
    }
}

#[test]
fn a_sentence_or_a_pane_title_names_the_log_after_it() {
    let texts = [
        "Here is `kubectl logs api -n shop -c web`:\n```\nno luck\n```\n",
        "The output of kubectl logs api -n shop -c web:\n\nno luck\n",
        "```\nkubectl logs api -n shop -c web\n```\nIt prints this:\n```\nno luck\n```\n",
        "┌──── Logs(shop/api:web)[tail] ────┐\n│ no luck │\n└────────┘\n",
    ];
    for text in texts {
        assert_eq!(logs(&read(text)), ["shop/api/web: no luck"], "{text}");
    }
}

#[test]
fn kubectls_own_lines_name_the_writer_and_are_not_its_log() {
    let chosen = "$ kubectl logs deploy/api -n shop\nFound 2 pods, using pod/api-b\n\
                  Defaulted container \"web\" out of: web, proxy\nno luck\n";
    assert_eq!(logs(&read(chosen)), ["shop/api-b/web: no luck"]);
    let prefixed = "$ kubectl logs -l app=api -n shop --prefix --timestamps\n\
                    [pod/a/web] 2026-03-01T12:00:00.000000001Z one\n[pod/b/web] 2026-03-01T12:00:01.000000001Z two\n";
    assert_eq!(logs(&read(prefixed)), ["shop/a/web: one", "shop/b/web: two"]);
    let refused =
        "$ kubectl logs api\nError from server (BadRequest): container \"web\" is waiting to start\n";
    assert!(read(refused).is_empty());
}

#[test]
fn what_a_package_manager_echoes_is_no_prompt() {
    let reading = read("$ kubectl logs api\n$ node server.js\nError: no luck\n");
    assert_eq!(logs(&reading), ["default/api/: $ node server.js | Error: no luck"]);
}

#[test]
fn another_programs_output_is_nobodys_log() {
    assert!(
        read("dev@laptop:~$ terraform apply\nError: failed to read the state: permission denied\n")
            .is_empty()
    );
}

#[test]
fn a_path_names_the_writer() {
    let line = "2026-03-01T12:00:00.000000001Z no luck\n";
    let cases = [
        ("mg/namespaces/shop/pods/api/web/web/logs/previous.log", "shop/api/web#0!: no luck"),
        ("var/log/containers/api_shop_web-0d1e.log", "shop/api/web: no luck"),
        ("mg/nodes/birch/birch_logs_kubelet.gz", "birch/kubelet.service: no luck"),
        ("cloud-init-output.log", "(unnamed)/cloud-final.service: no luck"),
    ];
    for (path, log) in cases {
        assert_eq!(logs(&read_files(&[(path, line)])), [log]);
    }
    let pods = "NAME    READY   STATUS    RESTARTS   AGE\nweb-0   1/1     Running   0          5m\n";
    assert_eq!(logs(&read_files(&[("old-web.log", line), ("pods", pods)])), ["default/web-0/: no luck"]);
}

#[test]
fn a_dump_keeps_its_logs_as_they_are() {
    let dump = "==== START logs for container web of pod shop/api ====\n```\n$ kubectl get pods\n\
                I am done==== END logs for container web of pod shop/api ====\n";
    assert_eq!(logs(&read(dump)), ["shop/api/web: ``` | $ kubectl get pods | I am done"]);
}
