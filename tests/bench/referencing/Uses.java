// Lists the definitions and uses in the Java files that are named, in the form that listing.py reads.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.tools.*;

class Uses extends TreePathScanner<Void, Void> {
  private static final Map<Element, Integer> IDS = new IdentityHashMap<>();
  private final Trees trees;
  private final CompilationUnitTree unit;
  private final String path;
  private final String text;

  Uses(Trees trees, CompilationUnitTree unit) throws IOException {
    this.trees = trees;
    this.unit = unit;
    path = unit.getSourceFile().getName();
    text = unit.getSourceFile().getCharContent(true).toString();
  }

  public static void main(String[] arguments) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    var sources = files.getJavaFileObjects(Arrays.copyOfRange(arguments, 1, arguments.length));
    // A library that is missing must not stop the analysis.
    var options = List.of("-cp", arguments[0], "-proc:none", "-XDshould-stop.ifError=FLOW");
    var task = (JavacTask) compiler.getTask(null, files, problem -> {}, options, null, sources);
    var units = task.parse();
    task.analyze();
    for (CompilationUnitTree unit : units) {
      System.out.println("file\t" + unit.getSourceFile().getName());
      new Uses(Trees.instance(task), unit).scan(unit, null);
    }
  }

  @Override
  public Void visitClass(ClassTree tree, Void unused) {
    define(tree.getSimpleName(), "type", tree.getModifiers());
    return super.visitClass(tree, unused);
  }

  @Override
  public Void visitMethod(MethodTree tree, Void unused) {
    boolean isConstructor = tree.getReturnType() == null;
    if (!isConstructor) {
      define(tree.getName(), "method", tree.getReturnType());
    }
    return super.visitMethod(tree, unused);
  }

  @Override
  public Void visitVariable(VariableTree tree, Void unused) {
    Element element = trees.getElement(getCurrentPath());
    if (element != null && element.getKind().isField()) {
      boolean isConstant = element.getModifiers().containsAll(Set.of(Modifier.STATIC, Modifier.FINAL));
      define(tree.getName(), isConstant ? "constant" : "field", tree.getType());
    }
    return super.visitVariable(tree, unused);
  }

  @Override
  public Void visitIdentifier(IdentifierTree tree, Void unused) {
    use(trees.getElement(getCurrentPath()), tree);
    return null;
  }

  @Override
  public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
    use(trees.getElement(getCurrentPath()), tree);
    return super.visitMemberSelect(tree, unused);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
    use(trees.getElement(getCurrentPath()), tree);
    return super.visitMemberReference(tree, unused);
  }

  /** A static import uses every member of that name. */
  @Override
  public Void visitImport(ImportTree tree, Void unused) {
    if (tree.isStatic() && tree.getQualifiedIdentifier() instanceof MemberSelectTree name) {
      Element owner = trees.getElement(new TreePath(getCurrentPath(), name.getExpression()));
      if (owner != null) {
        owner.getEnclosedElements().forEach(member -> use(member, name));
      }
    }
    return super.visitImport(tree, unused);
  }

  /** The tree does not say where a definition's name is, so this looks for it after the part before it. */
  private void define(Name name, String kind, Tree partBefore) {
    Element element = trees.getElement(getCurrentPath());
    long start = trees.getSourcePositions().getStartPosition(unit, getCurrentPath().getLeaf());
    Matcher word = Pattern.compile("\\b" + Pattern.quote(name.toString()) + "\\b").matcher(text);
    if (element != null && !name.isEmpty() && word.find((int) Math.max(start, end(partBefore)))) {
      System.out.println("definition\t" + row(word.start(), element) + "\t" + name + "\t" + kind);
    }
  }

  /** Only a tree that ends in the element's name counts, which leaves out what the compiler made up. */
  private void use(Element element, Tree tree) {
    if (element != null) {
      String name = element.getSimpleName().toString();
      int start = end(tree) - name.length();
      if (text.startsWith(name, start) && !Character.isJavaIdentifierPart(text.charAt(start - 1))) {
        System.out.println("use\t" + row(start, element));
      }
    }
  }

  private int end(Tree tree) {
    return (int) trees.getSourcePositions().getEndPosition(unit, tree);
  }

  private String row(int offset, Element element) {
    IDS.putIfAbsent(element, IDS.size());
    return path + "\t" + unit.getLineMap().getLineNumber(offset) + "\t" + IDS.get(element);
  }
}
