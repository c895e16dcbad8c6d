# Prints the definitions that Ruby's own parser finds, as JSON. Usage: ruby.rb FILE…
require "json"
require "prism"

ATTRIBUTE_MAKERS = %i[attr_reader attr_writer attr_accessor].freeze

# Pairs of a kind and the place of a name.
def defined_by(node)
  case node
  when Prism::DefNode then [["method", node.name_loc]]
  when Prism::ClassNode, Prism::ModuleNode then [["type", node.constant_path.location]]
  when Prism::ConstantWriteNode, Prism::ConstantOrWriteNode then [["constant", node.name_loc]]
  when Prism::ConstantPathWriteNode then [["constant", node.target.location]]
  when Prism::AliasMethodNode then [["alias", node.new_name.location]]
  when Prism::CallNode then attributes(node).map { |symbol| ["attribute", symbol.location] }
  else []
  end
end

def attributes(call)
  return [] unless call.receiver.nil? && ATTRIBUTE_MAKERS.include?(call.name)

  call.arguments&.arguments&.grep(Prism::SymbolNode) || []
end

def tags(path, node)
  own = defined_by(node).map do |kind, name|
    { path: path, line: name.start_line, kind: kind, name: name.slice.split(":").last }
  end
  own + node.compact_child_nodes.flat_map { |child| tags(path, child) }
end

puts JSON.generate(ARGV.flat_map { |path| tags(path, Prism.parse_file(path).value) })
