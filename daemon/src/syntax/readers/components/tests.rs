use crate::syntax::readers::testing::{links, read, symbols, uses};

#[test]
fn a_component_is_named_after_its_file_or_folder() {
    for path in ["ui/MyButton.vue", "ui/my-button.client.vue", "my-button/index.svelte"] {
        assert_eq!(read(path, "<p/>").named_after(path).symbols[0].name, "MyButton");
    }
}

#[test]
fn each_script_is_read_in_its_own_language_at_its_own_lines() {
    let file = "<!-- <script>let no</script> -->\n<script>export const a = 1</script>\n\
                <script setup lang=\"ts\" generic=\"T extends A<B>\">\ninterface P {}\n\
                defineProps<{ size: number }>()\n</script>\n<docs><script>let no</script></docs>";
    assert_eq!(
        symbols("a.vue", file),
        "component default 1-7, const a 2-2, interface P 4-4, field size 5-5"
    );
}

#[test]
fn a_dollar_sign_reads_a_svelte_store() {
    assert_eq!(
        links("a.svelte", "{$count} {$state(0)}"),
        "default = #default, $count = count"
    );
}

#[test]
fn the_options_of_a_vue_component_are_symbols() {
    let file =
        "<script>export default {\nprops: ['size'],\ndata() { return { open: 1 } },\nmethods: { go() {} } }</script>";
    let found = symbols("a.vue", file);
    for expected in ["field size 2-2", "field open 3-3", "method go 4-4"] {
        assert!(found.contains(expected), "{found}");
    }
    assert!(links("a.vue", file).contains("size = #size, open = #open, data = #data, go = #go"));
}

#[test]
fn a_vue_template_uses_components_and_expressions_but_not_its_own_variables() {
    let file = "<template><my-row :key=\"row.id\" v-for=\"(row, i) in rows\" title=\"no\" @click=\"go(i > 1)\">\n\
                text {{ label }}</my-row><Ui.Card #default=\"{ a: b }\">{{ b }}</Ui.Card>{{ row }}</template>\n\
                <style>a {{ no }}</style>";
    assert_eq!(
        uses("a.vue", file),
        "1 MyRow/1, 1 MyRow.key, 1 MyRow.title, 1 rows, 1 rows[].id, 1 go/1, 2 label, 2 Ui, 2 Ui.Card/1, 2 row"
    );
}

#[test]
fn a_svelte_template_has_blocks_directives_and_snippets() {
    let file = "{#each rows as row (row.id)}<Row {row} {...rest} use:tip on:click={() => go('}')} a=\"it's {b}\"/>\n\
                {:else if c}{/each}{row}\n{#snippet cell(x)}\n{x}{/snippet}{@render cell(1)}";
    assert_eq!(
        uses("a.svelte", file),
        "1 rows, 1 rows[].id, 1 Row/1, 1 rest, 1 tip, 1 go/1, 1 b, 2 c, 2 row, 4 cell/1"
    );
    assert_eq!(symbols("a.svelte", file), "component default 1-4, function cell 3-4");
}
