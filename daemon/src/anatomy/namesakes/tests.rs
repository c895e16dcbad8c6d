use super::{Name, in_index};
use crate::anatomy::testing::Scanned;

/// Each case is what was typed, and the ids that it means.
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let scanned = Scanned::of(files);
    for (typed, expected) in cases {
        let found = in_index(&scanned.index(), &Name::new(typed)).unwrap();
        let ids = Vec::from_iter(found.into_iter().map(|one| one.symbol.id));
        assert_eq!(ids.join(" "), *expected, "{typed}");
    }
}

#[test]
fn a_types_exact_name_means_no_file_folder_or_type_that_is_merely_like_it() {
    let files = [
        (
            "cart.py",
            "class Cart: pass\nclass Coupon:\n    def apply(self): pass\n",
        ),
        ("shop/app.py", "class Shop: pass\n"),
        ("shop/helpers.py", "def flash(): pass\n"),
        (
            "Till.ts",
            "class Till {}\nclass Drawer { open() {} }\nfunction ring() {}\n",
        ),
        (
            "a.go",
            "package a\ntype Store struct{}\ntype store struct{}\nfunc (s store) Get() {}\n",
        ),
    ];
    let cases = [
        ("Cart.apply", ""),
        ("Cart.Coupon.apply", ""),
        ("cart.Coupon.apply", "cart.py#Coupon.apply"),
        ("coupon.apply", "cart.py#Coupon.apply"),
        ("Shop.flash", ""),
        ("shop.flash", "shop/helpers.py#flash"),
        ("Till.open", ""),
        ("Till.ring", "Till.ts#ring"),
        ("Store.Get", ""),
        ("(*store).Get", "a.go#store.Get"),
    ];
    check(&files, &cases);
}

#[test]
fn a_rust_path_may_start_with_its_crate_and_a_macro_may_end_in_its_mark() {
    let files = [
        (
            "Cargo.toml",
            "[package]\r\nauthors = [\"A\"]\r\n\r\nname = \"my-loop\"\r\n",
        ),
        ("src/task.rs", "pub fn spawn() {}\npub fn select() {}\n"),
        ("src/process.rs", "pub(crate) fn spawn() {}\n"),
        ("tests/support.rs", "pub fn spawn() {}\n"),
        (
            "src/sync/mutex.rs",
            "pub struct Mutex;\nimpl Mutex { pub fn lock() {} }\n",
        ),
        ("src/macros.rs", "macro_rules! select { () => {} }\n"),
        ("extra/Cargo.toml", "[package]\nname = \"a\"\n[lib]\nname = \"tools\"\n"),
        ("extra/src/lib.rs", "pub fn spawn() {}\n"),
        ("a.rb", "def save; end\ndef save!; end\ndef drop; end\n"),
    ];
    let cases = [
        ("my_loop::spawn", "src/task.rs#spawn"),
        ("my_loop::process::spawn", "src/process.rs#spawn"),
        ("my_loop::sync::Mutex::lock", "src/sync/mutex.rs#Mutex.lock"),
        ("tools::spawn", "extra/src/lib.rs#spawn"),
        ("other::spawn", ""),
        ("select!", "src/macros.rs#select"),
        ("my_loop::select!()", "src/macros.rs#select"),
        ("save!", "a.rb#save!"),
        ("drop!", ""),
    ];
    check(&files, &cases);
}

#[test]
fn a_name_may_start_with_its_module_or_package() {
    let files = [
        ("go.mod", "module example.com/go-shop/v2\n"),
        ("open.go", "// The\n// package of shops.\npackage shop\nfunc New() {}\n"),
        ("pay/v1/card.go", "package payments\nfunc New() {}\n"),
        ("web/package.json", r#"{"name": "@acme/kit"}"#),
        ("web/a.ts", "export function mount() {}\n"),
    ];
    let cases = [
        ("shop.New", "open.go#New"),
        ("example.com/go-shop/v2.New", "open.go#New"),
        ("payments.New", "pay/v1/card.go#New"),
        ("example.com/go-shop/v2/pay/v1.New", "pay/v1/card.go#New"),
        ("example.com/other.New", ""),
        ("@acme/kit.mount", "web/a.ts#mount"),
    ];
    check(&files, &cases);
}
