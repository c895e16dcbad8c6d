(class name: (_) @name) @class
(module name: (_) @name) @module
(method name: (_) @name) @method
(singleton_method name: (_) @name) @method
(alias name: (_) @name) @method
(assignment left: (constant) @name) @const
(call
  !receiver
  method: (identifier) @_callee
  arguments: (argument_list (simple_symbol) @name @field)
  (#any-of? @_callee "attr_reader" "attr_writer" "attr_accessor"))
(call
  !receiver
  method: (identifier) @_callee
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_callee "alias_method" "define_method")) @method

(call
  method: (identifier) @_callee
  arguments: (argument_list (string) @import)
  (#any-of? @_callee "require" "require_relative" "autoload"))
