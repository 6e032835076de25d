package io.kymo.processors.power.meters;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;

/**
 * Calls Variorum in a process of its own, since it may exit or crash. Each input line asks once.
 */
final class VariorumChild {
  private VariorumChild() {}

  /** Tells an answer from what Variorum prints itself. */
  static final String ANSWER = "kymo-variorum ";

  /** Takes the library's path. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    NativeLibrary library = NativeLibrary.getInstance(arguments[0]);
    com.sun.jna.Function power;
    try {
      power = library.getFunction("variorum_get_power_json");
    } catch (UnsatisfiedLinkError e) {
      // Before 0.6 the older name took another type.
      library.getFunction("variorum_get_node_power_domain_info_json");
      power = library.getFunction("variorum_get_node_power_json");
    }
    ask(power); // on Intel it gives the mean since the previous call
    Thread.sleep(100);
    while (System.in.read() >= 0) {
      System.out.println("\n" + ANSWER + ask(power));
    }
  }

  private static String ask(com.sun.jna.Function power) {
    PointerByReference json = new PointerByReference();
    if (power.invokeInt(new Object[] {json}) != 0 || json.getValue() == null) {
      return "{}";
    }
    String text = json.getValue().getString(0).replace('\n', ' ');
    Native.free(Pointer.nativeValue(json.getValue()));
    return text;
  }
}
