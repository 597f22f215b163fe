import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.TokenStream;

/**
 * For each ANTLR grammar named, generates a parser in Java and one in Python, with warnings as
 * errors. Prints the Java parser's verdicts on the inputs in FILE.inputs.
 */
public class AntlrVerdicts {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            try {
                generate(path, "Python3");
                generate(path, "Java");
                System.out.println(verdicts(path, compile(Path.of(path).getParent())));
            } catch (Exception | StackOverflowError error) {
                System.out.println(error);
            }
        }
    }

    static void generate(String path, String language) throws Exception {
        String folder = Path.of(path).getParent().toString();
        Tool tool = new Tool(new String[] {
            "-Werror", "-Dlanguage=" + language, "-Xexact-output-dir", "-o", folder, path
        });
        tool.processGrammarsOnCommandLine();
        if (tool.getNumErrors() > 0) throw new Exception("ANTLR refuses it for " + language);
    }

    static ClassLoader compile(Path folder) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn"));
        for (String name : List.of("Lexer", "Parser", "Listener")) {
            arguments.add(folder.resolve("Case" + name + ".java").toString());
        }
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new));
        if (status != 0) throw new Exception("javac refuses its parser");
        return new URLClassLoader(new URL[] {folder.toUri().toURL()});
    }

    static String verdicts(String path, ClassLoader classes) throws Exception {
        var newLexer = classes.loadClass("CaseLexer").getConstructor(CharStream.class);
        var newParser = classes.loadClass("CaseParser").getConstructor(TokenStream.class);
        StringBuilder verdicts = new StringBuilder();
        for (String line : Files.readAllLines(Path.of(path + ".inputs"))) {
            int[] codes = Arrays.stream(line.split(" ")).filter(it -> !it.isEmpty()).mapToInt(Integer::parseInt).toArray();
            Lexer lexer = (Lexer) newLexer.newInstance(CharStreams.fromString(new String(codes, 0, codes.length)));
            Parser parser = (Parser) newParser.newInstance(new CommonTokenStream(lexer));
            parser.removeErrorListeners();
            parser.getClass().getMethod("start").invoke(parser);
            verdicts.append(parser.getNumberOfSyntaxErrors() == 0 ? 1 : 0);
        }
        return verdicts.toString();
    }
}
