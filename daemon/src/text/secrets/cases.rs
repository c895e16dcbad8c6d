//! What is masked, and what is not.

use super::*;

/// `§` stands for the secret.
const WITH_ANY_PASSWORD: &[&str] = &[
    "mysql -u root -p§ shop",
    "docker exec db mysqldump -uroot -p'§' shop > all.sql",
    "mysql -h db \\\n  -p§",
    "sshpass -p § ssh -p 22 host",
    "docker login -u me -p § registry.test",
    "mongosh -u me -p §",
    "redis-cli -h cache -a § ping",
    "sqlcmd -S db -U sa -P '§'",
    "keytool -list -storepass §",
    "openssl rsa -passin pass:§ -in a.pem",
    "curl -u deploy:§ https://host.test",
    "curl -sSu 'deploy:§' https://host.test",
    "curl https://host.test --user=me@host.test:§",
    "psql postgres://app:§@db/shop",
    "redis://:§@cache:6379",
    "DB_PASS=§ ./run",
    "export PGPASSWORD=\"§\"",
    "MYSQL_PWD=§",
    "SECRET_KEY_BASE=§",
    "API_KEY_2=§",
    "$env:SMTP_PW = '§'",
    "ENV DB_PASSWORD §",
    "SECRET_KEY: §",
    "db:\n  password: § # for now\n  port: 5432",
    "- name: DB_PASSWORD\n  value: §",
    "aws_secret_access_key = §",
    "aws configure set aws_secret_access_key §",
    "//registry.test/:_authToken=§",
    "Server=db;Uid=sa;Pwd=§;Encrypt=yes",
    "java -Dspring.datasource.password=§ -jar a.jar",
    "https://host.test/hook?user=a&access_token=§&page=2",
    "tool --password § --verbose",
    "tool --client-secret=§",
    "['password' => '§', 'port' => 1]",
    r#"{"apiKey":"§","user":"a"}"#,
    r#"-d "{\"password\": \"§\", \"user\": \"a\"}""#,
    r#"{\\\"client_secret\\\":\\\"§\\\"}"#,
    r#"os.environ["API_KEY"] = "§""#,
    r#"password: str = "§""#,
    r#"dbPassword := "§""#,
    "connect(user='a', passwd='§')",
    "SECRET_KEY = b'§'",
    "session.get(url, auth=('me', '§'))",
    "echo '§' | docker login -u me --password-stdin",
    "echo § | sudo -S make install",
    "gh secret set DEPLOY --body §",
    "htpasswd -cb users me §",
    r#"<add key="SmtpPassword" value="§"/>"#,
    "<password>§</password>",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';",
    "curl -H 'Authorization: token §' host",
    r#"{"Authorization": "Basic §"}"#,
    "curl -H \"X-Api-Key: §\" host",
    "Cookie: theme=dark; sessionid=§; a=b",
];

/// Here a plain word would be taken for prose or for code.
const WITH_A_MIXED_PASSWORD: &[&str] = &[
    "The password is §.",
    "Log in with password § as admin",
    "login failed (password: §) for app",
    "{ user: 'a', pass: '§' }",
    "define('DB_PASSWORD', '§');",
    "数据库密码：§",
    "STRIPE_KEY=§",
    "Bearer § next",
    "Authorization: §",
    "API key: § was refused",
];

const NO_SECRETS: &[&str] = &[
    "Never use `secret: process.env.SECRET`",
    "const token = process.env.GITHUB_TOKEN!;",
    "apiKey: import.meta.env.VITE_S3_KEY,",
    "password = os.environ['DB_PASSWORD']",
    "secret=os.getenv(\"SECRET\")",
    "let token = std::env::var(\"TOKEN\")?;",
    "let signing_key = ed25519::Key::new(seed);",
    "'password' => env('DB_PASSWORD'),",
    "DB_PASSWORD=$DB_PASSWORD TOKEN=\"${TOKEN:-}\" API_KEY=$(cat key) SECRET=%SECRET%",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "password: \"{{ vault_password }}\"",
    "password: !secret db_password",
    "mysql -u root -p\"$PASSWORD\" shop; mysql -u root -p shop",
    "curl -u \"$USER:$TOKEN\" -H \"Authorization: Bearer $TOKEN\" host",
    "f\"postgres://{user}:{password}@db\"",
    "Authorization: `Bearer ${token}`",
    "password: string;\nsecret: Option<String>,\napi_key: SecretStr\ntoken: &str",
    "connect(password=password, api_key=key, token=fresh)",
    "{ password: hashedPassword, privateKey: base64Key, apiKey: apiKey!, a: 1 }",
    "env['SERVICE_API_KEY'] = api_key",
    "self.token = token",
    "Make the password 8-chars minimum",
    "The design token is primary-500",
    "Check that the password is hashed, and say if the password is weak",
    "fn sign(secret_key: SecretKey, password: user.password)",
    "url + \"?token=\" + token + \"&a\"",
    "API_KEY=<your key> TOKEN=your-token-here SECRET=xxxxxxxx PASSWORD=*** DB_PASS=... API_KEY=sk-...",
    "ghp_xxxxxxxxxxxxxxxxxxxxxxxx",
    "\"password\": \"Password is required\"",
    "apiKey: 'OPENAI_API_KEY'",
    "mkdir -p a/b && ssh -p 22 host && sort -u names && cp -pr a b",
    "docker run -u 1000:1000 --name mysql -p3306:3306 mysql",
    "curl host | docker run -u app:staff image",
    "find /var/lib/mysql -print",
    "PWD=/srv/app OLDPWD=/srv PASSWORD_FILE=/run/secrets/db",
    "docker login --password-stdin; use the --token flag; --password PASSWORD",
    "--- PASS: TestSha256Sum (0.00s)\npass=12 fail=0",
    "SyntaxError: Unexpected token: punc",
    "error: invalid password: too short; the password is required",
    "max_tokens=4096 token_count: 123456 sort_key=name2023 CACHE_KEY=cart-items-v2",
    "if token == other || password === typed",
    "credentials: 'include'\nid-token: write",
    "npm_config_registry_url and hf_hub_download_model",
    "the token is base64-encoded\nJWT secret: HS256\nUnexpected token: \"export\"",
    "echo \"$TOKEN\" | docker login --password-stdin; pick('password', 'email')",
    "Use Bearer authentication",
    "Never commit `-----BEGIN RSA PRIVATE KEY-----` blocks",
    "https://host:8080/a@b and git@host:team/app.git",
];

fn assert_masked(forms: &[&str], secret: &str) {
    let mut wrong = Vec::new();
    for form in forms {
        let expected = form.replace('§', MASK);
        for masked in [mask(&form.replace('§', secret)), mask(&expected)] {
            if masked != expected {
                wrong.push(masked);
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_secret_is_masked_and_what_stands_around_it_is_kept() {
    for secret in ["hunter2x", "Zq9Zq9Zq9Zq9Zq9Zq9", "S3cr3t!pa$s", "swordfish"] {
        assert_masked(WITH_ANY_PASSWORD, secret);
    }
    for secret in ["hunter2x", "Zq9Zq9Zq9Zq9Zq9Zq9"] {
        assert_masked(WITH_A_MIXED_PASSWORD, secret);
    }
    assert_masked(&["passphrase = \"§\""], "correct horse battery staple");
    assert_masked(&["SECRET_KEY = '§'"], "x8$(k2)@a{b}c*9z!1#");
    assert_masked(&["password=§"], "Pa(ss)w0rd");
    assert_masked(&["git clone https://§@host.test/a.git"], &"Zq9".repeat(8));
    assert_masked(&["postgres://app:§@db"], "p@ss:w0rd");
}

#[test]
fn a_token_or_a_private_key_needs_nothing_to_announce_it() {
    for prefix in ["sk-ant-", "sk_live_", "ghp_", "glpat-", "xoxb-", "hf_"] {
        assert_masked(&["use § here", "TOKEN=§"], &format!("{prefix}{}", "Zq9".repeat(8)));
    }
    assert_masked(&["a\n§"], "-----BEGIN RSA PRIVATE KEY-----\ncut short");
}

#[test]
fn what_only_refers_to_a_secret_is_left_alone() {
    let changed = NO_SECRETS.iter().filter(|text| are_in(text));
    assert_eq!(changed.map(|text| mask(text)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn captured_text_loses_a_secret_that_looks_like_code_or_words() {
    for secret in [
        "Xk2{fj9Lm3qPz",
        "<k29fj9Lm3qP",
        "[k29fj9Lm3qP",
        "Xk29${j9Lm3q",
        "Correct horse battery staple",
    ] {
        assert_masked(&[r#"{"password": "§"}"#, "password=\"§\"", "--password '§'"], secret);
    }
    for secret in [
        "Xk2(fj9Lm3qPz",
        "-Xk29fjs",
        "correct.horse.battery",
        "abcdEFGHijklMNOP",
        "qwErtyUiopAsdf",
        "SuperSecret",
        "sunshine_dragon",
        "swordfish",
    ] {
        let forms = [
            "DB_PASSWORD=§",
            "api_key: §",
            "client_secret: §",
            "password: §, user: bob",
            "the password is §",
        ];
        assert_masked(&forms, secret);
    }
}

#[test]
fn a_private_key_is_masked_whatever_follows_its_first_line() {
    for joint in [" \n", "\" +\n \"", "   ", "<br>"] {
        let key =
            format!("-----BEGIN PRIVATE KEY-----{joint}MIIEowIBAAKCAQEAabcdefghijk{joint}-----END PRIVATE KEY-----");
        assert_masked(&["a § b"], &key);
        assert_eq!(mask_real_ones(&key), MASK);
    }
    assert_masked(&["a §"], "-----BEGIN PRIVATE KEY-----\" +\n \"cut short");
}

#[test]
fn typed_text_may_name_a_token_but_not_hold_one() {
    let harmless = [
        "Never log `Authorization: Bearer accessToken`",
        "Send `Bearer refreshedToken`",
        "Use `next_page_token=cursor`",
        "Never use `pad_token=\"eos_token\"`",
        "SyntaxError: Unexpected token: 'undefined_var'",
        "password = typed_text",
        "Never commit -----BEGIN PRIVATE KEY----- to -----END PRIVATE KEY-----",
    ];
    for text in harmless.iter().chain(NO_SECRETS) {
        assert_eq!(mask_real_ones(text), *text);
    }
    for text in [
        "Authorization: Bearer Zq9Zq9Zq9",
        "API_TOKEN=abcdEFGHijkl",
        "DB_PASS=swordfish",
        "the token is Zq9Zq9Zq9",
    ] {
        assert!(!real_ones_in(text).is_empty(), "{text}");
    }
}

#[test]
fn a_stock_password_is_masked_but_is_no_real_one() {
    let text = "Never ship `password = \"admin\"`";
    assert!(are_in(text));
    assert_eq!(mask_real_ones(text), text);
}

#[test]
fn a_quotation_loses_a_bare_key_and_keeps_long_names() {
    let cases = [
        ("Use @", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
        ("curl -u deploy:@ host", "Zx81kLmq"),
        ("mysql -u root -p@", "RootPw"),
        ("Log in with password @ as admin", "hunter3secret"),
    ];
    for (text, secret) in cases {
        assert_eq!(mask_quotation(&text.replace('@', secret)), text.replace('@', MASK));
    }
    let names =
        "Sha256Base64Encoder in test_utf8_to_utf16, see RFC-7231/section-6: a key sha256 token parser, mkdir -pv";
    assert_eq!(mask_quotation(names), names);
}

#[test]
fn a_label_is_masked_before_it_is_cut() {
    assert_eq!(label(&format!("run\n ghp_{}", "a".repeat(36)), 16), "run [masked]");
}

#[test]
fn a_form_may_be_cut_or_interrupted_anywhere() {
    for form in WITH_ANY_PASSWORD {
        for (at, _) in form.char_indices() {
            let (head, tail) = form.split_at(at);
            assert!(mask(head).len() <= head.len() + 2 * MASK.len());
            assert!(mask(&format!("{head}密{tail} ok")).ends_with("ok"));
        }
    }
}
