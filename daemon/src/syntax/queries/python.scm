(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(module (expression_statement (assignment left: (identifier) @name) @const))

(import_statement) @import
(import_from_statement) @import
