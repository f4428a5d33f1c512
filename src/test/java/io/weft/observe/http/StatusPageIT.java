package io.weft.observe.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.testing.Demo;
import io.weft.testing.Job;
import io.weft.testing.KafkaTest;
import io.weft.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The page in headless Chromium. It leaves {@code target/status-page.png}, which is the picture in the docs. */
class StatusPageIT extends KafkaTest {
    private static final String MARKUP = "<img src=x id=planted>";

    private ChromeDriver browser;

    @BeforeEach
    void openBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.find("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--user-data-dir=" + job.path("browser"),
                        "--hide-scrollbars");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Programs.find("chromedriver").toFile())
                        .build(),
                options);
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 1240, "height", 880, "deviceScaleFactor", 1.5, "mobile", false));
    }

    @AfterEach
    void closeBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    @Test
    void showsLiveCountsRejectsAndLookupsWithRecordsAsText() throws Exception {
        try (Demo demo = new Demo(job)) {
            watch(demo, job.start().awaitReady());
        }
    }

    private void watch(Demo demo, Job.Running weft) throws Exception {
        String origin = "http://127.0.0.1:" + weft.port() + "/";
        browser.get(origin);
        awaitText("#state", "running");
        awaitText("#no-rejects", "None");
        find("A-7");
        awaitText("#answer", "Harbour Cycles");

        for (int turn = 1; turn <= 5; turn++) {
            demo.publish("payments", 5000);
            awaitText("#read strong", turn * 5 + ",000");
        }
        awaitText("#references td:nth-child(7)", "≈");
        assertThat(Integer.parseInt(text("#references td:nth-child(7)").replaceAll("\\D", "")))
                .isBetween(98_000, 102_000);
        browser.executeScript("document.activeElement.blur()");
        Files.write(Path.of("target/status-page.png"), browser.getScreenshotAs(OutputType.BYTES));
        assertThat(text("#drawing"))
                .contains("payment", "account", "branch", "enriched", "24,375 written", "99.4% match")
                .containsPattern("read · [1-9][\\d,.]*/s");
        awaitText("#reasons", "125 missing");

        demo.send("accounts", "X", "{'account_id':'X','holder':'" + MARKUP + "'}");
        demo.send("payments", "X", "{'amount':1,'account_id':'" + MARKUP + "'}");
        find("X");
        awaitText("#answer", MARKUP);
        awaitText("#rejects summary", MARKUP);
        assertThat(browser.findElements(By.id("planted"))).isEmpty();
        assertThat(browser.executeScript(
                        "return performance.getEntriesByType('resource').every(each => each.name.startsWith(arguments[0]))",
                        origin))
                .isEqualTo(true);
        assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();

        weft.stop();
        awaitText("#state", "unreachable");
    }

    @Test
    void asksForTheTokenBeforeItShowsRecords() {
        topics.create("in", 1);
        topics.create("ref", 1);
        accounts(0, 1);
        topics.add("in", "t", "private words").flush();
        String token = UUID.randomUUID().toString();
        Job.Running weft = job.with("WEFT_API_TOKEN", token).startOn("0.0.0.0").awaitReady();
        browser.get("http://127.0.0.1:" + weft.port() + "/");
        awaitText("#reasons", "1 unreadable");
        find("A0");
        awaitText("#answer", "WEFT_API_TOKEN");
        awaitText("#no-rejects", "WEFT_API_TOKEN");
        assertThat(text("body")).doesNotContain("private words", "name0");

        browser.findElement(By.id("token")).sendKeys(token + "\n");
        awaitText("#rejects", "private words");
        find("A0");
        awaitText("#answer", "name0");
    }

    private void find(String key) {
        WebElement input = browser.findElement(By.cssSelector("#keys input"));
        input.clear();
        input.sendKeys(key + "\n");
    }

    /** In one step, since the page replaces its elements every second. */
    private String text(String selector) {
        return (String)
                browser.executeScript("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
    }

    private void awaitText(String selector, String expected) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(text(selector)).contains(expected));
    }
}
