(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @struct
(enum_item name: (_) @name) @enum
(trait_item name: (_) @name) @trait
(type_item name: (_) @name) @type
(const_item name: (_) @name) @const
(static_item name: (_) @name) @const
(mod_item name: (_) @name body: (_)) @module
(macro_definition name: (_) @name) @macro
(impl_item type: (_) @name) @impl

; Items wrapped in a macro, as in `cfg_if! { … }`, are only tokens to the grammar.
(source_file (macro_invocation (token_tree) @inner))
(declaration_list (macro_invocation (token_tree) @inner))

(use_declaration argument: (_) @import)
(mod_item name: (_) @import !body)
